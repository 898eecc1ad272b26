"""Damaged files give a result or a clear error. For a long run, set NXTRADE_FUZZ=20."""

import os
import random

import pytest

import nxtrade as nt
from nxtrade.errors import NxtradeError

SAMPLES = {
    nt.read_indicators: [
        "country,year,gdp,pop\nCHL,2001,1.5,2\nPER,2002,..,3\n",
        "Country Code;Series Code;2001;2002\nCHL;gdp;1,5;2\nWLD;gdp;3;4\n",
        "Series Code,Time,Chile [CHL],Arab World [ARB]\nA.B,2001,1,2\nData from database: x\n",
        "year,Chile,Peru\n2001,1,2\n2002,3,4\n",
    ],
    nt.read_flows: [
        'year,from,to,hs,value\n2002,CHL,PER,09,"1,500.5"\n2002,CHL,PER,0901,2\n',
        "period,reporterCode,flowCode,partnerCode,cmdCode,motCode,primaryValue\n"
        "202201,152,X,604,TOTAL,0,5,\n2022,604,M,152,09,1000,6,\n",
        ",CHL,PER\nCHL,0,1\nPER,2,0\n",
        "from;to;2001;2002\nCHL;PER;1,5;2\n",
        "reporter,partner,exports,imports,unit,item\nCHL,PER,1,2,t,15\nCHL,World,3,4,t,156\n",
        "reporter,partner,product,flow,indicators,TIME_PERIOD,OBS_VALUE\n"
        "DE,XI,85,2,VALUE_EUR,2023-01,7\nDE,WORLD,85,2,VALUE_EUR,2023-01,9\n",
        "COUNTRY,INDICATOR,COUNTERPART_COUNTRY,SCALE,2023,2023-Q1\nUSA,XG_FOB_USD,CAN,6,2,1\n",
    ],
}
PIECES = [*"\n\r\t ,;\"'#%*-.0\0é²٣", "", "-1", "1e999", "9" * 30, "nan", "year", "value", "2002"]


def damaged(text, rng):
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randint(0, len(text)), rng.randint(0, len(text))
        piece = rng.choice([rng.choice(PIECES), text[other : other + rng.randint(1, 12)]])
        text = text[:at] + piece + text[at + rng.choice([0, 0, 1, 1, 4, 999]) :]
    return text


@pytest.mark.slow
@pytest.mark.parametrize(("read", "runs"), [(nt.read_indicators, 100), (nt.read_flows, 60)])
def test_only_clear_errors(tmp_path, read, runs):
    rng, path, outcomes = random.Random(0), tmp_path / "damaged.txt", set()
    for _ in range(runs * int(os.environ.get("NXTRADE_FUZZ", 1))):
        text = damaged(rng.choice(SAMPLES[read]), rng)
        path.write_bytes(text.encode())
        try:
            nt.io.is_flow_table(path)
            read(path)
            outcomes.add("read")
        except NxtradeError:
            outcomes.add("refused")
        except Exception as error:
            pytest.fail(f"{text!r} gave {error!r}")
    assert outcomes == {"read", "refused"}
