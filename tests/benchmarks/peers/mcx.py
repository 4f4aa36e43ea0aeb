#!/usr/bin/env python3
"""MCX on one of the transport examples, through its makers' package, pmcx. Prints a JSON line.

    python mcx.py cube60|cube60b|skinvessel [PHOTONS]

It keeps the fluence map and no detectors. The time is that of MCX's kernel, and the means have the
names of Throng's outputs.
"""

import json
import sys
import tomllib
from pathlib import Path

import _pmcx
import numpy as np
from turn import await_turn

EXAMPLES = Path(__file__).resolve().parents[3] / "resources/examples"


def mcx_settings(case, photons):
    p = tomllib.loads((EXAMPLES / f"{case}.toml").read_text())["parameters"]
    side = p["voxel"][0]
    volume = np.ones(p["grid"], dtype=np.uint8)
    settings = {
        "nphoton": photons,
        "vol": volume,
        "unitinmm": side,
        "prop": [[0, 0, 1, p.get("n0", 1)], *np.array([p["mua"], p["mus"], p["g"], p["n"]]).T],
        "srcpos": [round(x / side) for x in p["position"]],
        "srcdir": [0, 0, 1],
        "issrcfrom0": 1,
        "tstart": 0,
        "tend": p["time_limit"] * 1e-9,
        "tstep": p["time_limit"] * 1e-9,
        "isreflect": int(p["fresnel"]),
        "isspecular": 0,
        "issavedet": 0,
        "outputtype": "fluence",
        "autopilot": 1,
        "gpuid": 1,
    }
    settings["prop"] = np.array(settings["prop"], dtype=np.float32)
    if case == "skinvessel":
        j, k = np.ogrid[:200, :200]
        volume[:, :, 20:32] = 4
        volume[:, :, 32:] = 3
        volume[:, (j - 100) ** 2 + (k - 100) ** 2 <= 400] = 2
        settings |= {"srctype": "disk", "srcparam1": [p["radius"] / side, 0, 0, 0]}
    return settings


def main():
    case = sys.argv[1]
    _pmcx.run(mcx_settings(case, 10**5))
    settings = mcx_settings(case, int(float(sys.argv[2])) if len(sys.argv) > 2 else 10**8)
    await_turn()
    result = _pmcx.run(settings)
    stat, fluence = result["stat"], result["flux"][..., 0].astype(float)
    line = {
        "photons_per_s": settings["nphoton"] / stat["runtime"] * 1e3,
        "absorbed": stat["energyabs"] / stat["energytot"],
        "detector.1": fluence[29, 29, 5],
    }
    if case == "skinvessel":
        in_vessel = fluence[settings["vol"] == 2].sum() * settings["unitinmm"] ** 3
        line["absorbed_in.2"] = in_vessel * float(settings["prop"][2, 0])
    # MCX's own messages may have left a line open.
    print("\n" + json.dumps(line), flush=True)


if __name__ == "__main__":
    main()
