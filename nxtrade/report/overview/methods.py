"""The closing sections: what was left out, and the methods paragraph."""

from collections.abc import Mapping, Sequence

import nxtrade
from nxtrade.report.overview.subject import Part, Voice
from nxtrade.report.page import Block, Bullets, Quote, Section
from nxtrade.report.words import listing

_REFERENCES = {
    "almeida": "Almeida-Neto, M., Guimarães, P., Guimarães Jr., P. R., Loyola, R. D. and Ulrich, "
    "W. (2008). A consistent metric for nestedness analysis in ecological systems. Oikos 117, "
    "1227–1239.",
    "benjamini": "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate. "
    "Journal of the Royal Statistical Society B 57, 289–300.",
    "besag": "Besag, J. and Clifford, P. (1989). Generalized Monte Carlo significance tests. "
    "Biometrika 76, 633–642.",
    "milo": "Milo, R., Shen-Orr, S., Itzkovitz, S., Kashtan, N., Chklovskii, D. and Alon, U. "
    "(2002). Network motifs: simple building blocks of complex networks. Science 298, 824–827.",
    "saracco": "Saracco, F., Straka, M. J., Di Clemente, R., Gabrielli, A., Caldarelli, G. and "
    "Squartini, T. (2017). Inferring monopartite projections of bipartite networks: an "
    "entropy-based approach. New Journal of Physics 19, 053022.",
    "sarajlic": "Sarajlić, A., Malod-Dognin, N., Yaveroğlu, Ö. N. and Pržulj, N. (2016). "
    "Graphlet-based characterization of directed networks. Scientific Reports 6, 35098.",
    "squartini": "Squartini, T., Fagiolo, G. and Garlaschelli, D. (2011). Randomizing world trade. "
    "I. A binary network analysis. Physical Review E 84, 046117.",
}


def left_out(reasons: Sequence[str]) -> Section:
    """What the data or a plugin did not allow, and results that need care."""
    return Section("Left out, and cautions", [Bullets(reasons)])


def section(
    software: Mapping[str, str], voice: Voice, source: str, parts: Sequence[Part]
) -> Section:
    """The sections' own sentences, with the versions, the seed and the works that they cite."""
    *analyses, data = parts
    if voice.subject.simulated:
        opening = "The data are simulated."
    else:
        opening = f"The data were read from {source}." if source else ""
    versions = listing(f"{name} {version}" for name, version in software.items())
    closing = (
        f"All was computed with nxtrade {nxtrade.__version__} ({versions}), with the random seed "
        f"{voice.subject.seed}."
    )
    sentences = [opening, data.methods, *(part.methods for part in analyses), closing]
    cited = sorted({_REFERENCES[key] for part in parts for key in part.cites})
    blocks: list[Block] = [
        "A paragraph for a paper, written from the choices made here, with its references.",
        Quote(" ".join(filter(None, sentences))),
        Bullets(cited),
    ]
    return Section("Methods", blocks, more="The paragraph")
