import gzip
import sys

import pytest

from nxtrade.errors import InputError, LimitError, MissingExtraError
from nxtrade.studies.metabolism import enzyme_network, read_reactions

KGML = """<?xml version="1.0"?>
<pathway name="path:abc00010" org="abc">
  <entry id="1" name="abc:g1 abc:g2" type="gene" reaction="rn:R1"/>
  <entry id="2" name="abc:g3" type="gene" reaction="rn:R2 rn:R3"/>
  <entry id="3" name="ko:K1" type="ortholog" reaction="rn:R1"/>
  <reaction id="1" name="rn:R1" type="irreversible">
    <substrate name="cpd:A"/><product name="cpd:B"/>
  </reaction>
  <reaction id="2" name="rn:R2 rn:R3" type="reversible">
    <substrate name="cpd:C"/><product name="cpd:B gl:G"/>
  </reaction>
</pathway>"""

FBC = """<?xml version="1.0" encoding="UTF-8"?>
<sbml xmlns="http://www.sbml.org/sbml/level3/version1/core" level="3" version="1"
  xmlns:fbc="http://www.sbml.org/sbml/level3/version1/fbc/version2" fbc:required="false">
<model id="toy" fbc:strict="false">
  <listOfParameters>
    <parameter id="low" value="-INF" constant="true"/>
    <parameter id="zero" value="0" constant="true"/>
    <parameter id="high" value="1000" constant="true"/>
  </listOfParameters>
  <listOfReactions>{}</listOfReactions>
  <fbc:listOfGeneProducts>
    <fbc:geneProduct fbc:id="G_1" fbc:label="one"/>
    <fbc:geneProduct fbc:id="G_2" fbc:label="two"/>
  </fbc:listOfGeneProducts>
</model></sbml>"""

LEVEL_2 = """<sbml xmlns="http://www.sbml.org/sbml/level2/version4" level="2" version="4">
<model id="toy"><listOfReactions>{}</listOfReactions></model></sbml>"""


def reaction(name, attributes="", before="", after=""):
    return f"""<reaction id="{name}" {attributes}>{before}
      <listOfReactants><speciesReference species="a"/></listOfReactants>
      <listOfProducts><speciesReference species="b"/></listOfProducts>{after}</reaction>"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="file.xml"):
        path = tmp_path / name
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        table = read_reactions(path).astype(object)
        return list(table.where(table.notna(), None).itertuples(index=False, name=None))

    return read


@pytest.mark.parametrize("name", ["map.xml", "map.KGML.gz", "download"])
@pytest.mark.parametrize("text", [KGML, KGML.replace('<reaction id="', '<reaction old="')])
def test_kgml_gives_an_organisms_own_genes(read, text, name):
    assert read(text, name) == [
        ("g1", "R1", ("A",), ("B",), False),
        ("g2", "R1", ("A",), ("B",), False),
        ("g3", "R2", ("C",), ("B", "G"), True),
        ("g3", "R3", ("C",), ("B", "G"), True),
    ]


def test_a_reference_map_gives_its_orthologs(read):
    assert [row[0] for row in read(KGML.replace('"gene"', '"other"'))] == ["K1", None, None]


def test_sbml_gives_every_gene_of_a_rule(read):
    one, two = (f'<fbc:geneProductRef fbc:geneProduct="G_{n}"/>' for n in (1, 2))
    rule = "<fbc:geneProductAssociation>{}</fbc:geneProductAssociation>".format
    nested = rule(f"<fbc:or>{one}<fbc:and>{one}{two}</fbc:and></fbc:or>")
    reactions = [
        reaction("nested", 'reversible="false"', after=nested),
        reaction("lone", 'reversible="true"', after=rule(two)),
        reaction("spontaneous", 'reversible="false"'),
    ]
    assert read(FBC.format("".join(reactions)), "model.sbml.gz") == [
        ("one", "nested", ("a",), ("b",), False),
        ("two", "nested", ("a",), ("b",), False),
        ("two", "lone", ("a",), ("b",), True),
        (None, "spontaneous", ("a",), ("b",), False),
    ]


@pytest.mark.parametrize(
    ("lower", "upper", "expected"),
    [
        ("zero", "high", (("a",), ("b",), False)),
        ("low", "zero", (("b",), ("a",), False)),
        ("low", "high", (("a",), ("b",), True)),
        ("zero", "zero", (("a",), ("b",), True)),
    ],
)
def test_flux_bounds_say_which_way_a_reaction_runs(read, lower, upper, expected):
    bounds = f'reversible="true" fbc:lowerFluxBound="{lower}" fbc:upperFluxBound="{upper}"'
    assert read(FBC.format(reaction("r", bounds))) == [("r", "r", *expected)]


def test_older_sbml_names_enzymes_in_notes_or_as_modifiers(read):
    notes = """<notes><body xmlns="http://www.w3.org/1999/xhtml">
        <p>GENE_ASSOCIATION: (x1 and x2) OR x3.1</p><p>SUBSYSTEM: y</p></body></notes>"""
    modifier = '<listOfModifiers><modifierSpeciesReference species="e"/></listOfModifiers>'
    from_notes = read(LEVEL_2.format(reaction("r", before=notes)))
    assert [row[0] for row in from_notes] == ["x1", "x2", "x3.1"]
    assert read(LEVEL_2.format(reaction("r", after=modifier))) == [("e", "r", ("a",), ("b",), True)]


def test_sbml_nested_too_deep_for_libsbml_is_refused(read):
    with pytest.raises(LimitError, match="1,000 elements deep"):
        read(FBC.format("<fbc:or>" * 2000 + "</fbc:or>" * 2000))


def test_sbml_without_its_extra_says_how_to_install_it(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "libsbml", None)
    with pytest.raises(MissingExtraError, match=r"pip install .*\[sbml\]"):
        read(LEVEL_2.format(reaction("r")))


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("cpd:C1,cpd:C2", ("cpd:C1", "cpd:C2")),
        ("1,3-BPG, CO2,2-oxoglutarate", ("1,3-BPG", "CO2", "2-oxoglutarate")),
        ("fructose 1,6-bisphosphate", ("fructose 1,6-bisphosphate",)),
        ("1,2,3", ("1", "2", "3")),
        ("alpha,alpha-trehalose; water", ("alpha,alpha-trehalose", "water")),
        ("(2R,3S)-tartrate, N,N-dimethylglycine", ("(2R,3S)-tartrate", "N,N-dimethylglycine")),
        ("2 NAD+ + cytochrome c, reduced", ("NAD+", "cytochrome c, reduced")),
        ("a|b", ("a", "b")),
        ("C00001 cpd:C00002", ("C00001", "cpd:C00002")),
        ("", ()),
    ],
)
def test_a_table_lists_compounds(read, cell, names):
    text = f"EC\tSubstrates\tProducts\tReversible\n1.1.1.1\t{cell}\tNA\tYes\n"
    assert read(text, "table.tsv") == [("1.1.1.1", "1.1.1.1", names, ("NA",), True)]


def test_one_stray_semicolon_does_not_join_the_other_lists(read):
    text = "ko\tsubstrates\tproducts\nK1\ta, b\tc, d\nK2\te; f\tg\n"
    assert [row[2] for row in read(text, "table.tsv")] == [("a", "b"), ("e", "f")]


def test_the_table_reads_back_as_pandas_saves_it(tmp_path):
    path = tmp_path / "reactions"
    path.write_text("gene\treactants\tproducts\ng\t5'-AMP; 1,3-BPG\t\n\tx\ty\n")
    table = read_reactions(path)
    table.to_csv(path)
    assert read_reactions(path).equals(table)


def test_sbml_drops_the_gene_prefix_and_the_made_up_gene(read):
    notes = '<notes><p xmlns="http://www.w3.org/1999/xhtml">GENE ASSOCIATION: {}</p></notes>'.format
    text = LEVEL_2.format(reaction("r", before=notes("G_bé or s0001")))
    text = '<?xml version="1.0" encoding="ISO-8859-1"?>' + text
    assert [row[0] for row in read(text)] == ["bé"]


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (KGML[:200], "cut.xml", "cannot be read as XML"),
        ("<graphml/>", "other.xml", "starts with <graphml>"),
        ("<pathway/>", "signalling.xml", "no reactions"),
        (LEVEL_2.partition("\n")[0] + "</sbml>", "bare.xml", "no SBML model"),
        ("enzyme,substrates\ne,a\n", "short.csv", "needs the columns"),
        (
            "ko,substrates,products,Product\ne,a,b,c\n",
            "twice.csv",
            "two columns.*'Product' or 'products'",
        ),
        ("ko,substrates,products,reversible\ne,a,b,maybe\n", "odd.csv", "line 2.*'maybe'"),
    ],
)
def test_bad_files_are_named(read, text, name, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(text, name)


def test_real_glycolysis_runs_forwards_and_maps_join(shared):
    folder = shared / "data/metabolic/kgml"
    glycolysis = read_reactions(folder / "sce00010.xml.gz")
    G = enzyme_network(glycolysis)
    enolase, pyruvate_kinase = "YGR254W", "YAL038W"
    assert G.has_edge(enolase, pyruvate_kinase)
    assert not G.has_edge(pyruvate_kinase, enolase)
    assert read_reactions(*[folder / "sce00010.xml.gz"] * 2).equals(glycolysis)
