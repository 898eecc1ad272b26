import pytest

from nxtrade.io.text.countries import AREA, WORLD, iso3, provider_place, years_of_change


@pytest.mark.parametrize(
    ("provider", "cells", "year", "place"),
    [
        ("comext", ["CS"], 1992, "CSK"),
        ("comext", ["CS"], 2004, "SCG"),
        # Serbia, Montenegro and Kosovo got their codes in June 2005: with CS they make one year.
        *(("comext", [code], 2005, "SCG") for code in ("CS", "XS", "XM", "XK")),
        ("comext", ["XS"], 2006, "SRB"),
        ("comext", ["XM"], 2006, "MNE"),
        ("comext", ["XK:Kosovo"], 2020, "XKX"),
        ("comext", ["XP"], 1999, "PSE"),
        ("comext", ["TP"], 2001, "TLS"),
        ("comext", ["QV"], 2001, AREA),
        ("comext", ["004"], 2001, AREA),
        ("wits", ["SER", "Serbia, FR(Serbia/Montenegro)"], 2005, "SCG"),
        ("wits", ["SER", "Serbia, FR(Serbia/Montenegro)"], 2019, "SRB"),
        ("wits", ["BLX"], 1995, "BEL"),
        ("wits", ["000", "World"], 1995, WORLD),
        ("baci", ["492"], 2010, AREA),
        ("comtrade", ["58", "Belgium-Luxembourg"], 1995, "BEL"),
        ("comtrade", ["_KS"], 2020, "XKX"),
        ("comtrade", ["ZA1"], 1995, "ZAF"),
        ("comtrade", ["Dem. Yemen (...1990)"], 1985, "YMD"),
        ("imf", ["TX126"], 1990, "BLX"),
        ("imf", ["Belgium-Luxembourg"], 1990, "BLX"),
        ("imf", ["YAR"], 1985, "YAR"),
        ("imf", ["132", "France"], 1985, "FRA"),
        ("fao", ["40", "Chile"], 2004, "CHL"),
        ("fao", ["'152"], 2004, "CHL"),
        ("fao", ["China, Taiwan Province of"], 2004, "TWN"),
        ("cow", ["20", "Canada"], 2005, "CAN"),
        ("cow", ["365", "Russia"], 1980, "SUN"),
        ("cow", ["345", "Yugoslavia"], 2010, "SRB"),
        ("cow", ["300", "Austria-Hungary"], 1900, "Austria-Hungary"),
        ("atlas", ["ANS"], 2019, AREA),
        ("oec", ["xxb"], 2014, AREA),
    ],
)
def test_a_code_means_something_with_its_provider_and_year(provider, cells, year, place):
    assert provider_place(cells, provider, year) == place
    if not years_of_change(cells, provider):
        assert provider_place(cells, provider) == place


# The names in the IMF's list CL_COUNTRY that are not ISO's, nor a name followed by "Republic of".
IMF_NAMES = """
    ABW Aruba, Kingdom of the Netherlands; AFG Afghanistan, Islamic Republic of;
    AIA Anguilla, United Kingdom-British Overseas Territory; AND Andorra, Principality of;
    BES Bonaire, Saint Eustatius and Saba; BHR Bahrain, Kingdom of; BHS Bahamas, The;
    BLM Saint Barthelemy; CCK Cocos Islands; CHN China, People's Republic of;
    COD Congo, Democratic Republic of the; COG Congo, Republic of; COM Comoros, Union of the;
    CZE Czech Republic; DDR German Democratic Republic; EGY Egypt, Arab Republic of;
    ERI Eritrea, The State of; FJI Fiji, Republic of; GMB Gambia, The; KGZ Kyrgyz Republic;
    KNA St. Kitts and Nevis; XKX Kosovo, Republic of; LIE Liechtenstein, Principality of;
    LSO Lesotho, Kingdom of; MAF Saint Martin; MHL Marshall Islands, Republic of the;
    MRT Mauritania, Islamic Republic of; MSR Montserrat, United Kingdom-British Overseas Territory;
    NLD Netherlands, The; NRU Naoero, Republic of; PCN Pitcairn Islands;
    PRK Korea, Democratic People's Republic of; SCG Serbia and Montenegro; SHN St. Helena;
    SJM Svalbard and Jan Mayen Islands; SPM St. Pierre and Miquelon; SVK Slovak Republic;
    STP São Tomé and Príncipe, Democratic Republic of; SWZ Eswatini, Kingdom of;
    SUN Union of Soviet Socialist Republics (USSR); TLS Timor-Leste, Democratic Republic of;
    TUR Türkiye, Republic of; TWN Taiwan Province of China; VCT St. Vincent and the Grenadines;
    VDR Vietnam, Democratic Republic of; VEN Venezuela, República Bolivariana de;
    VIR United States Virgin Islands; PSE West Bank and Gaza; WLF Wallis and Futuna Islands;
    YAR Yemen Arab Republic; YEM Yemen, Republic of; YMD Yemen, People's Democratic Republic of;
    YUG Yugoslavia, Socialist Federal Republic of; SSD South Sudan, Republic of;
    MKD North Macedonia, Republic of; GNQ Equatorial Guinea, Republic of; VAT Holy See
"""


def test_the_names_of_the_imf_become_codes():
    codes = {each.strip()[4:]: each.strip()[:3] for each in IMF_NAMES.split(";")}
    assert {name: provider_place([name], "imf") for name in codes} == codes


def test_a_withdrawn_code_leads_to_todays():
    assert [iso3(code) for code in ("ZR", "BU", "HVO", "TP")] == ["COD", "MMR", "BFA", "TLS"]
