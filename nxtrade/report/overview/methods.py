"""The closing sections: what was left out, and the methods paragraph."""

import platform
from collections.abc import Iterable
from importlib.metadata import version

import nxtrade
from nxtrade import registry
from nxtrade.report.page import Bullets, Quote, Section
from nxtrade.report.words import listing
from nxtrade.studies.overview.subject import Subject

_LIBRARIES = "networkx", "numpy", "scipy", "numba"
_REFERENCES = {
    "Benjamini and Hochberg 1995": "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false "
    "discovery rate. Journal of the Royal Statistical Society B 57, 289–300.",
    "Garlaschelli and Loffredo 2004": "Garlaschelli, D. and Loffredo, M. I. (2004). Patterns of "
    "link reciprocity in directed networks. Physical Review Letters 93, 268701.",
    "Pržulj 2007": "Pržulj, N. (2007). Biological network comparison using graphlet degree "
    "distribution. Bioinformatics 23, e177–e183.",
    "Sarajlić et al. 2016": "Sarajlić, A., Malod-Dognin, N., Yaveroğlu, Ö. N. and Pržulj, N. "
    "(2016). Graphlet-based characterization of directed networks. Scientific Reports 6, 35098.",
    "Squartini et al. 2011": "Squartini, T., Fagiolo, G. and Garlaschelli, D. (2011). Randomizing "
    "world trade. I. A binary network analysis. Physical Review E 84, 046117.",
}


def left_out(reasons: Iterable[str]) -> Section:
    """What the data or a plugin did not allow, and results that need care."""
    return Section("Left out, and cautions", [Bullets(list(reasons))])


def methods(subject: Subject, source: str, sentences: Iterable[str]) -> Section:
    """The sections' own sentences, with the versions, the seed and the works that they cite."""
    origins = (offer.origin for methods in registry.ALL for offer in methods.offers())
    plugins = {f"{each.package} {each.version}" for each in origins if each.package}
    software = [
        f"Python {platform.python_version()}",
        *(f"{name} {version(name)}" for name in _LIBRARIES),
        *sorted(each for each in plugins if not each.startswith("nxtrade ")),
    ]
    if subject.facts.get("simulated"):
        opening = "The data are simulated."
    else:
        opening = f"The data were read from {source}." * bool(source)
    closing = (
        f"All was computed with nxtrade {nxtrade.__version__} ({listing(software)}), with the "
        f"random seed {subject.seed}."
    )
    paragraph = " ".join(filter(None, [opening, *sentences, closing]))
    cited = [reference for key, reference in _REFERENCES.items() if key in paragraph]
    hint = "This paragraph is written from the choices made above. One click selects it."
    return Section("Methods", [hint, Quote(paragraph), Bullets(cited)])
