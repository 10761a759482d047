//! LLVM's names for processors and features that the rules do not declare.

use patsel::backend::{Alias, Vocabulary};

const ALIASES: &[Alias] = &[
    Alias { names: "hexagonv67", processor: "hexagonv66", features: "" },
    Alias {
        names: "hexagonv69 hexagonv71 hexagonv73 hexagonv75 hexagonv79 hexagonv81",
        processor: "hexagonv68",
        features: "",
    },
];

pub fn all() -> Vocabulary {
    let mut all = Vocabulary::default();
    all.aliases = ALIASES;
    all.required_features = "nvs packets v5 v55";
    all.harmless_features = "\
        v67 v69 v7* v81 audio cabac compound duplex mem_noshuf memops noreturn-stack-elim nvj prev65 \
        small-data zreg code-model-medium code-model-large";
    all.refused_features = "tinycore";
    all
}
