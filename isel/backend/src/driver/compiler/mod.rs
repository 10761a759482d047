//! A whole file: its target, its subtargets, and its functions side by side.

#[cfg(feature = "jit")]
mod jit;
mod output;

pub use output::Assembly;

use super::backend::{Backend, Shared, check_rule_names, check_target};
use super::input::Input;
use super::logger::Report;
use super::settings::Settings;
use super::worker::{Draft, Job, LONG, Worker, Workspace};
use crate::Pass;
use crate::Target;
use crate::context::subtarget::{Platform, TargetMachine};
use crate::options::{Error, Options};
use crate::passes::anchors;
use crate::passes::emit::Names;
use patsel_ir::{Function, GlobalId, Label, Module, Source, Types};
use patsel_llvm::File;
use patsel_machine::{self as machine, Machine};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

/// A module whose top level has been read, and whose target is known.
pub struct Compiler<'a> {
    input: Input<'a>,
    target: &'a dyn Target,
    options: &'a Options,
    /// At least one.
    subtargets: Vec<Arc<TargetMachine>>,
    /// Each function to compile, and its place in `subtargets`.
    functions: Vec<(GlobalId, usize)>,
    /// The features that the module's flags give to the top of the file.
    flagged: patsel_core::FeatureSet,
    names: Names,
    data_layout: &'static str,
    /// Where workspaces are kept between modules, if anywhere.
    idle: Option<&'a Mutex<Vec<Workspace>>>,
}

/// The most functions in a batch, since even an empty one has buffers of its own.
const MOST_JOBS: usize = 48;

/// The bytes of source that a thread compiles at a time, unless one function has more.
fn batch_length(module_length: usize) -> usize {
    const LEAST: usize = 1 << 16;
    // More would gain little, and cost memory.
    let alone = (module_length / 12).min(1 << 19);
    // Each further thread has a heap of its own, so the sum of their batches shrinks as they grow in number.
    // Asking for the number of threads starts them, which a small module is spared.
    if alone <= LEAST { LEAST } else { (alone / rayon::current_num_threads().pow(2)).max(LEAST) }
}

/// Functions of one module.
struct Listing<'b> {
    input: &'b Input<'b>,
    names: &'b Names,
    functions: &'b [(GlobalId, usize)],
    first_number: u32,
}

/// The final code of one function.
#[non_exhaustive]
pub struct Compiled<'a> {
    /// Which function it is. [`Symbol::Global`](machine::Symbol) has the same numbers.
    pub id: GlobalId,
    /// Its instructions and data.
    pub code: machine::Function,
    /// The subtarget that it runs on.
    pub machine: &'a Machine,
    /// Its blocks whose address is taken.
    pub labels: Vec<(Label, machine::Block)>,
    pub(crate) subtarget: &'a TargetMachine,
    pub(crate) types: &'a Types,
}

impl<'a> Compiler<'a> {
    /// Reads the top level of `source`, and finds its target among `targets`.
    pub fn new(
        source: &'a Source,
        targets: &[&'a dyn Target],
        options: &'a Options,
    ) -> Result<Compiler<'a>, Error> {
        let data_layout =
            |own: Option<&str>| Some(Platform::choose(targets, options, own)?.ok()?.architecture.data_layout);
        let mut file =
            File::read(source, &patsel_llvm::Options { data_layout: &data_layout, ..Default::default() })?;
        if let Some(Ok(platform)) = Platform::choose(targets, options, file.module.triple.as_deref()) {
            let declared =
                platform.target.description().target.operations.iter().filter(|it| !it.signature.is_empty());
            let ops = declared.map(|it| patsel_llvm::TargetOp {
                name: it.name,
                op: it.op,
                signature: it.signature,
            });
            file.target_ops = ops.collect();
        }
        Compiler::of(Input::Text(Box::new(file)), targets, options)
    }

    /// Takes a module that was built for `backend` rather than read.
    #[doc(hidden)]
    pub fn from_ir(
        module: &'a Module,
        bodies: &'a BTreeMap<GlobalId, Function>,
        backend: &'a Backend,
    ) -> Result<Compiler<'a>, Error> {
        let Shared { target, options, subtarget, data_layout, idle, .. } = &*backend.0;
        Ok(Compiler {
            input: Input::Built(module, bodies),
            target: *target,
            options,
            subtargets: vec![subtarget.clone()],
            flagged: patsel_core::FeatureSet::EMPTY,
            functions: module.bodies().map(|id| (id, 0)).collect(),
            names: Names::of(module, &target.syntax())?,
            data_layout,
            idle: Some(idle),
        })
    }

    fn of(
        mut input: Input<'a>,
        targets: &[&'a dyn Target],
        options: &'a Options,
    ) -> Result<Compiler<'a>, Error> {
        let (module, source) = (input.module(), input.source());
        Platform::choose(targets, options, None).transpose().map_err(Error::Options)?;
        let platform = Platform::choose(targets, options, module.triple.as_deref())
            .ok_or_else(|| {
                patsel_ir::Error::new(0, "the file has no target triple; name one with --mtriple")
            })?
            .map_err(|message| at_directive(source, "triple", message))?;
        check_target(&platform).map_err(|message| at_directive(source, "triple", message))?;
        check_rule_names(platform.target, options)?;
        let Settings { subtargets, functions, flagged } = Settings::of(module, &platform, options)?;

        let (layout, pointer) = (module.types.layout(), subtargets[0].rules.pointer.width());
        if layout.big_endian || layout.pointer_width(0) != pointer {
            let message =
                format!("{} needs a little-endian data layout with {pointer}-bit pointers", platform.triple);
            return Err(at_directive(source, "datalayout", message));
        }
        let anchor_reach = subtargets[0].tuning.anchor_reach;
        let (names, subtargets) =
            (Names::of(module, &platform.target.syntax())?, subtargets.into_iter().map(Arc::new).collect());
        if let Input::Text(file) = &mut input {
            anchors::assign(&mut file.module, options, anchor_reach);
        }
        let (target, data_layout) = (platform.target, platform.architecture.data_layout);
        Ok(Compiler {
            input,
            target,
            options,
            subtargets,
            functions,
            flagged,
            names,
            data_layout,
            idle: None,
        })
    }

    /// The module's variables, and the headers of its functions.
    #[doc(hidden)]
    pub fn module(&self) -> &Module {
        self.input.module()
    }

    /// The target that the module or the options name.
    pub fn target(&self) -> &'a dyn Target {
        self.target
    }

    /// The features of each subtarget that some function has.
    #[doc(hidden)]
    pub fn feature_sets(&self) -> impl Iterator<Item = patsel_core::FeatureSet> {
        self.subtargets.iter().map(|subtarget| subtarget.configuration.features)
    }

    fn listing(&self) -> Listing<'_> {
        Listing { input: &self.input, names: &self.names, functions: &self.functions, first_number: 0 }
    }

    /// Compiles the module to machine code, in the file's order.
    #[doc(hidden)]
    pub fn machine_code(&self, report: &mut Report) -> Result<Vec<Compiled<'_>>, Error> {
        let codes = self.compile_each(&self.listing(), report, |_, _, draft| {
            let labels = draft.progress.labels.iter().filter_map(|&(label, block)| Some((label, block?)));
            Ok((std::mem::take(&mut draft.code), labels.collect()))
        })?;
        let compiled = |((code, labels), &(id, place)): (_, &(GlobalId, usize))| {
            let subtarget = &self.subtargets[place];
            Compiled { id, code, machine: &subtarget.machine, labels, subtarget, types: &self.module().types }
        };
        Ok(codes.into_iter().zip(&self.functions).map(compiled).collect())
    }

    /// The jobs in batches, the longest functions first, so that no thread is kept waiting at the end.
    fn batches(&self, listing: &Listing) -> Vec<Vec<Job<'_>>> {
        let length = |id| listing.input.length(id);
        let mut functions = listing.functions.to_vec();
        functions.sort_by_cached_key(|&(id, _)| Reverse(length(id)));
        // A log or a recording follows one function at a time.
        let Options { trace, recording, print_after, .. } = self.options;
        let module_length = functions.iter().map(|&(id, _)| length(id)).sum();
        let is_followed = *trace || recording.is_some() || !print_after.is_empty();
        let most = if is_followed { 0 } else { batch_length(module_length) };
        let (mut batches, mut total) = (Vec::<Vec<Job>>::new(), 0);
        for (id, place) in functions {
            let (number, length) = (listing.first_number + id.0, length(id));
            let job = Job { id, number, length, subtarget: &self.subtargets[place] };
            total += length;
            match batches.last_mut() {
                Some(batch) if total <= most && batch.len() < MOST_JOBS => batch.push(job),
                _ => {
                    batches.push(vec![job]);
                    total = length;
                }
            }
        }
        batches
    }

    /// Whatever the timing, every function before a faulty one is compiled, and the error is that of the first.
    fn compile_each<T: Send>(
        &self,
        listing: &Listing,
        report: &mut Report,
        finish: impl Fn(&mut Worker, &Job, &mut Draft) -> patsel_ir::Result<T> + Sync,
    ) -> Result<Vec<T>, Error> {
        let batches = self.batches(listing);
        let (next, first_fault) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
        // What a long function has grown is not worth keeping.
        let is_short = batches.first().is_none_or(|jobs| jobs[0].length <= LONG);
        let idle = || self.idle.filter(|_| is_short)?.lock().ok();
        let work = || {
            let kept = idle().and_then(|mut idle| idle.pop());
            let mut workspace = kept.unwrap_or_else(|| Workspace::new(self.options));
            let (Workspace { buffers, call_layouts, drafts }, mut done) = (&mut workspace, Vec::new());
            let mut worker = Worker::new(listing.input, listing.names, self.options, buffers, call_layouts);
            while let Some(jobs) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
                if jobs.iter().all(|job| job.id.index() > first_fault.load(Ordering::Relaxed)) {
                    continue;
                }
                if drafts.len() < jobs.len() {
                    // The functions have grown shorter, so the buffers of the last ones are too large to keep.
                    drafts.clear();
                    drafts.resize_with((2 * jobs.len() - 1).min(MOST_JOBS), Draft::default);
                }
                let outcomes = worker.compile(jobs, drafts);
                for ((job, draft), outcome) in jobs.iter().zip(&mut *drafts).zip(outcomes) {
                    let outcome = outcome.and_then(|()| finish(&mut worker, job, draft));
                    if outcome.is_err() {
                        first_fault.fetch_min(job.id.index(), Ordering::Relaxed);
                    }
                    done.push((job.id, outcome, worker.take_log()));
                }
            }
            let findings = worker.into_findings();
            if let Some(mut idle) = idle().filter(|_| done.iter().all(|(_, outcome, _)| outcome.is_ok())) {
                idle.push(workspace);
            }
            (done, findings)
        };
        let threads = if batches.len() > 1 { rayon::current_num_threads() } else { 1 };
        let mut shares = on_threads(threads, work);
        report.times =
            (0..Pass::ALL.len()).map(|pass| shares.iter().map(|(_, (times, _))| times[pass]).sum()).collect();
        shares.iter_mut().for_each(|(_, (_, recording))| report.recording.append(recording));
        let mut done: Vec<_> = shares.into_iter().flat_map(|(done, _)| done).collect();
        done.sort_unstable_by_key(|(id, ..)| *id);
        let deliver = |(_, outcome, log): (_, patsel_ir::Result<T>, Vec<u8>)| {
            report.log.extend(log);
            outcome.map_err(Error::Input)
        };
        done.into_iter().map(deliver).collect()
    }
}

/// Runs `work` so many times at once. The caller's thread takes a share, since each other has a heap to fill.
fn on_threads<T: Send>(threads: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
    if threads == 1 {
        return vec![work()];
    }
    let mut others = Vec::from_iter((1..threads).map(|_| None));
    let own = rayon::in_place_scope(|scope| {
        others.iter_mut().for_each(|share| scope.spawn(|_| *share = Some(work())));
        work()
    });
    others.into_iter().flatten().chain([own]).collect()
}

/// An error at the file's `target triple` or `target datalayout`.
fn at_directive(source: Option<&Source>, kind: &str, message: String) -> Error {
    let words = format!("target {kind}");
    let offset =
        source.and_then(|source| source.text.windows(words.len()).position(|text| text == words.as_bytes()));
    patsel_ir::Error::new(offset.unwrap_or(0) as u32, message).into()
}
