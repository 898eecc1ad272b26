"""A damaged file gives a result or a clear error, and never another exception."""

import random

import pytest

from nxtrade.errors import NxtradeError
from nxtrade.studies import metabolism

KGML = """<pathway><entry id="1" name="a:g1 a:g2" type="gene" reaction="rn:R1"/>
<reaction id="1" name="rn:R1" type="reversible"><substrate name="cpd:A"/><product name="cpd:B"/>
</reaction><reaction name="rn:R1"><substrate name="cpd:B"/></reaction></pathway>"""
SBML = """<sbml xmlns="http://www.sbml.org/sbml/level3/version1/core" level="3" version="1"
xmlns:f="http://www.sbml.org/sbml/level3/version1/fbc/version2" f:required="false"><model>
<listOfParameters><parameter id="p" value="-1"/><parameter id="q" value="0"/></listOfParameters>
<listOfReactions><reaction id="r" f:lowerFluxBound="p" f:upperFluxBound="q"><listOfReactants>
<speciesReference species="a"/></listOfReactants><f:geneProductAssociation><f:or>
<f:geneProductRef f:geneProduct="g"/></f:or></f:geneProductAssociation></reaction></listOfReactions>
<f:listOfGeneProducts><f:geneProduct f:id="g" f:label="one"/></f:listOfGeneProducts></model></sbml>
"""
REACTIONS = 'ko,substrates,products,reversible\nK1,"a, 1,3-b",c + 2 d,yes\nK2,"(\'c\',)",a;e,0\n'
GAF = "D\tI\tA\tenables\tGO:1\tR\tIDA\t\tP\tname\tY|Z\tprotein\ttaxon:7\t2020\tD\t\t\n" * 2
GENE2GO = "7\t10\tGO:1\tIDA\tenables\tbinding\t-\tFunction\n" * 2
SLIM = "Y1\tABC1\tS1\tP\tgrowth\tGO:3\tORF\n" * 2
EC2GO = "!note\n" + "EC:1.1.1.1 > GO:an activity ; GO:04\n" * 2
TERMS = "gene,term\na,GO:1;GO:2\nb,growth\n"
OBO = """ontology: toy\n\n[Term]\nid: a\nnamespace: p\n
[Term]\nid: b\nnamespace: p\nalt_id: c\nis_a: a ! root\nrelationship: part_of a\n"""
ROUNDS = 150
PIECES = ["", *"\t\n\r\0,;|:\"'<>&()[]!# -é9", "\ufeff", "GO:", " + ", "term", "a" * 300]


def network(path):
    return metabolism.enzyme_network(metabolism.read_reactions(path))


def damaged(text, rng):
    for _ in range(rng.randint(1, 3)):
        start, other = rng.choices(range(len(text) + 1), k=2)
        piece = rng.choice([rng.choice(PIECES), text[other : other + rng.randrange(20)]])
        text = text[:start] + piece + text[start + rng.choice([0, 1, 1, 5, 30]) :]
    return text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("read", "text"),
    [
        *[(network, text) for text in (KGML, SBML, REACTIONS)],
        *[(metabolism.read_annotations, text) for text in (GAF, GENE2GO, SLIM, EC2GO, TERMS)],
        (metabolism.read_ontology, OBO),
    ],
    ids=["kgml", "sbml", "reactions", "gaf", "gene2go", "slim", "ec2go", "terms", "obo"],
)
def test_damaged_files(read, text, tmp_path):
    rng, path, errors = random.Random(0), tmp_path / "damaged", []
    for _ in range(ROUNDS):
        path.write_text(damaged(text, rng), "utf-8")
        try:
            read(path)
        except NxtradeError as error:
            errors.append(str(error))
    assert 0 < len(errors) < ROUNDS
    assert all(path.name in message for message in errors)
