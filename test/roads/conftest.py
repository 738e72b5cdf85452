from pathlib import Path

import pytest

from anticarla_ros.roads import find_town, load_map

LANE = '<lane id="{id}" type="{kind}"><width sOffset="0" a="3.5" b="0" c="0" d="0"/></lane>'
ROAD = """<road id="{id}" length="{length}" junction="-1" {attributes}>
<planView><geometry s="0" x="{x}" y="{y}" hdg="{heading}" length="{length}"><line/></geometry></planView>
<elevationProfile><elevation s="0" a="{z}" b="{slope}" c="0" d="0"/></elevationProfile>
<lanes><laneSection s="0"><center><lane id="0" type="none"/></center><right>{lane}</right></laneSection></lanes>
{extra}</road>"""


@pytest.fixture(scope="session")
def midtown():
    return load_map(find_town("midtown", Path()))


@pytest.fixture(scope="session")
def carla_town(shared):
    return lambda name: load_map(find_town(f"{name}.xodr", shared / "data" / "maps"))


@pytest.fixture(scope="session")
def opendrive():
    """Makes a map of straight one-lane roads. The first starts on line 3, and each takes five lines."""
    defaults = dict(x=0, y=0, z=0, heading=0, slope=0, length=100, kind="driving", attributes="", extra="")  # noqa: C408

    def make(*roads):
        filled = [defaults | road for road in roads]
        texts = [ROAD.format(id=n, lane=LANE.format(id=-1, **road), **road) for n, road in enumerate(filled, start=1)]
        return '<OpenDRIVE>\n<header revMajor="1" revMinor="4"/>\n' + "\n".join(texts) + "\n</OpenDRIVE>\n"

    return make
