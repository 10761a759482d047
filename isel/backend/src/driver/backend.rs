//! One subtarget, set up once for any number of modules.

use super::worker::Workspace;
use crate::context::calls::Placer;
use crate::context::subtarget::{Fault, Platform, Request, TargetMachine};
use crate::options::{Error, Options, unknown};
use crate::{Assigner, Record, RecordForm, RelocationModel, Target};
use patsel_core::Type;
use patsel_ir::{DataLayout, Signature, Types};
use patsel_library::Combiner;
use std::fmt;
use std::sync::{Arc, Mutex};

/// A target with its processor, features and ABI chosen, for which modules are built.
///
/// Making one takes longer than compiling a small function, so keep it. Clones share it, on any thread.
#[derive(Clone)]
pub struct Backend(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub target: &'static dyn Target,
    pub options: Options,
    pub subtarget: Arc<TargetMachine>,
    pub data_layout: &'static str,
    /// A small function would otherwise spend much of its time on allocating these.
    pub idle: Mutex<Vec<Workspace>>,
    types: Arc<Types>,
}

impl Backend {
    /// Sets `target` up as `options` say. They must name a triple.
    pub fn new(target: &'static dyn Target, options: &Options) -> Result<Backend, Error> {
        let platform = Platform::choose(&[target], options, None)
            .unwrap_or_else(|| Err("the options name no triple".into()))
            .map_err(Error::Options)?;
        check_target(&platform).map_err(Error::Options)?;
        check_rule_names(target, options)?;
        let request = Request { implied: target.features_of(&Signature::default()), ..Request::default() };
        let subtarget = (platform.configure(options, request))
            .map_err(|(Fault::Options(message) | Fault::Input(message))| message)
            .and_then(|configuration| TargetMachine::new(target, configuration, options))
            .map_err(Error::Options)?;
        let data_layout = platform.architecture.data_layout;
        let layout = DataLayout::parse(data_layout).map_err(|part| {
            Error::Options(format!("the target's data layout has the unknown part `{part}`"))
        })?;
        let (subtarget, types) = (Arc::new(subtarget), Arc::new(Types::new(layout)));
        Ok(Backend(Arc::new(Shared {
            target,
            options: options.clone(),
            subtarget,
            data_layout,
            idle: Mutex::default(),
            types,
        })))
    }

    /// The integer type of an address.
    pub fn pointer_type(&self) -> Type {
        self.0.subtarget.rules.pointer
    }
}

#[doc(hidden)]
impl Backend {
    /// The data layout, and no aggregates.
    pub fn types(&self) -> &Arc<Types> {
        &self.0.types
    }

    pub fn is_position_independent(&self) -> bool {
        self.0.options.relocation_model != RelocationModel::Static
    }

    pub fn is_in_memory(&self) -> bool {
        self.0.options.in_memory
    }

    /// Whether one register holds a value of type `ty`.
    pub fn holds(&self, ty: Type) -> bool {
        self.0.subtarget.holds(ty)
    }

    /// How `record` is passed after the parameters of `before`, whose aggregates are in `types`.
    pub fn record_argument(&self, record: &Record, before: &Signature, types: &Types) -> Option<RecordForm> {
        let subtarget = &*self.0.subtarget;
        let call_layout = Placer { subtarget, types }.place(&before.into()).ok()?;
        subtarget.convention.record_argument(record, &before.parameters, &call_layout.arguments.assigner)
    }

    pub fn record_result(&self, record: &Record, is_variadic: bool) -> Option<RecordForm> {
        let subtarget = &*self.0.subtarget;
        let places = Assigner::new(subtarget.machine.tables, Default::default(), is_variadic);
        subtarget.convention.record_result(record, &places)
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Backend").field(&self.0.subtarget.configuration).finish()
    }
}

pub(super) fn check_target(platform: &Platform) -> Result<(), String> {
    if platform.target.description().tables.jump == patsel_machine::Opcode::JUMP {
        return Err(format!("{} cannot compile anything until it has a `Pat` for `br`", platform.triple));
    }
    Ok(())
}

pub(super) fn check_rule_names(target: &dyn Target, options: &Options) -> Result<(), Error> {
    let rules = || Combiner::RULES.iter().chain(target.description().rules);
    let names = || rules().flat_map(|rule| [rule.name, rule.group]).filter(|name| !name.is_empty());
    match options.disabled_rules.iter().find(|name| !names().any(|known| known == *name)) {
        Some(name) => Err(Error::Options(unknown("rule", name, names()))),
        None => Ok(()),
    }
}
