//! What a triple names.

use crate::vocabulary::is_listed;
use crate::{Architecture, Options, Target};
use target_lexicon::{BinaryFormat, Environment, OperatingSystem, Triple};

/// The first level of Android's API whose loader has ELF's thread-local storage.
const ANDROID_WITH_TLS: u32 = 29;

#[derive(Clone)]
pub(crate) struct Platform<'t> {
    pub target: &'t dyn Target,
    pub architecture: &'t Architecture,
    pub triple: String,
    /// Empty if the triple has none.
    pub environment: String,
    /// Whether the system finds a thread's variables through `__emutls_get_address`.
    pub emulates_tls: bool,
}

impl<'t> Platform<'t> {
    /// The platform of a module that has the triple `own`. If neither it nor the options name one, it is the host,
    /// provided that some target compiles for that.
    pub fn choose(
        targets: &[&'t dyn Target],
        options: &Options,
        own: Option<&str>,
    ) -> Option<Result<Self, String>> {
        let triple = options.triple.as_deref().or(own);
        let host = || Platform::find(targets, &target_lexicon::HOST.to_string()).ok().map(Ok);
        // llc has a dash in `x86-64`, which no triple can.
        let Some(name) = &options.architecture.as_ref().map(|name| name.replace('-', "_")) else {
            return triple.map_or_else(host, |triple| Some(Platform::find(targets, triple)));
        };
        Some(Platform::find(targets, name).and_then(|bare| match triple {
            Some(triple) if bare.is_named_by(triple) => Platform::find(targets, triple),
            Some(triple) if let Some((_, rest)) = triple.split_once('-') => {
                Platform::find(targets, &format!("{name}-{rest}"))
            }
            _ => Ok(bare),
        }))
    }

    fn find(targets: &[&'t dyn Target], triple: &str) -> Result<Self, String> {
        let of = |&target: &&'t dyn Target| target.architectures().iter().map(move |known| (target, known));
        let all = || targets.iter().flat_map(of);
        let (target, architecture) =
            all().find(|(_, known)| is_named_by(known, triple)).ok_or_else(|| {
                let names: Vec<&str> = all().filter_map(|(_, known)| known.names.first().copied()).collect();
                format!("no target compiles for `{triple}`; there are {}", names.join(", "))
            })?;
        let own_systems = target.vocabulary().unwrap_or_default().systems;
        let environment = environment_of(triple, own_systems)
            .map_err(|what| format!("{what} of `{triple}` is not supported"))?;
        let level = triple.rsplit(char::is_alphabetic).next().and_then(|digits| digits.parse().ok());
        Ok(Platform {
            target,
            architecture,
            triple: triple.into(),
            environment: if environment == Environment::Unknown {
                String::new()
            } else {
                environment.to_string()
            },
            emulates_tls: matches!(environment, Environment::Android | Environment::Androideabi)
                && level < Some(ANDROID_WITH_TLS),
        })
    }

    pub fn is_named_by(&self, triple: &str) -> bool {
        is_named_by(self.architecture, triple)
    }
}

pub(crate) fn is_named_by(architecture: &Architecture, triple: &str) -> bool {
    let name = triple.split('-').next().unwrap_or(triple);
    architecture.names.iter().any(|known| is_listed(known, name))
}

/// The error is the part of the triple that the back end's ELF and System V conventions do not suit.
fn environment_of(triple: &str, own_systems: &str) -> Result<Environment, String> {
    // The lexicon knows no outside target's architecture, and no versions.
    let unversioned = |part| match part {
        _ if is_listed(own_systems, part) => "unknown",
        _ if is_listed("android* freebsd* netbsd*", part) => {
            str::trim_end_matches(part, |c: char| !c.is_alphabetic())
        }
        "" => "unknown",
        _ => part,
    };
    let mut parts: Vec<&str> =
        ["unknown"].into_iter().chain(triple.split('-').skip(1).map(unversioned)).collect();
    // Nor does it know `none` as a vendor, which ARM's toolchains write.
    if let [_, vendor @ "none", "linux", ..] = &mut parts[..] {
        *vendor = "unknown";
    }
    let Triple { operating_system, environment, binary_format, .. } =
        parts.join("-").parse().map_err(|error| {
            use target_lexicon::ParseError::*;
            let (UnrecognizedArchitecture(part)
            | UnrecognizedVendor(part)
            | UnrecognizedOperatingSystem(part)
            | UnrecognizedEnvironment(part)
            | UnrecognizedBinaryFormat(part)
            | UnrecognizedField(part)) = error;
            format!("the part `{part}`")
        })?;
    use {Environment as E, OperatingSystem as S};
    if !matches!(operating_system, S::Unknown | S::None_ | S::Linux | S::Freebsd | S::Netbsd | S::AmdHsa) {
        return Err(format!("the system `{operating_system}`"));
    }
    if !matches!(binary_format, BinaryFormat::Elf | BinaryFormat::Unknown) {
        return Err(format!("the format `{binary_format}`"));
    }
    match environment {
        E::Unknown | E::Gnu | E::Musl | E::Uclibc | E::Newlib | E::Android | E::Androideabi => {
            Ok(environment)
        }
        E::Eabi | E::Gnueabi | E::Musleabi | E::Uclibceabi => Ok(environment),
        E::Eabihf | E::Gnueabihf | E::Musleabihf | E::Uclibceabihf => Ok(environment),
        _ => Err(format!("the environment `{environment}`")),
    }
}
