"""Saves one signal with Python's usual writers into test/fixtures/recordings. Run it from the repository root.

The signal is `SIGNAL` of test/support/recordings.ts. Every value is a multiple of 1/128, so all formats hold it exactly.
"""

from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import scipy.io
import scipy.io.wavfile

RATE = 400_000
FOLDER = Path("test/fixtures/recordings")

index = np.arange(200)
named = {
    "trigger": np.where(index % 50 >= 8, 100, 0) / 128,
    "optical": (index * 37 % 101) / 128,
    "acoustic": (index * index % 199 - 99) / 128,
}
table = np.stack(list(named.values()), axis=1)
time = index / RATE
records = np.rec.fromarrays([time, *named.values()], dtype=[("time", "<f8"), ("trigger", "<f2"), ("optical", ">f4"), ("acoustic", "<f4")])

np.save(FOLDER / "rows.npy", table.astype("<f4"))
np.save(FOLDER / "fortran-big-endian.npy", np.asfortranarray(table.astype(">f8")))
np.save(FOLDER / "channels-first.npy", table.T.astype("<f2", order="C"))
np.save(FOLDER / "channels-first-fortran.npy", table.T.astype("<f4", order="F"))
np.save(FOLDER / "records.npy", records)
np.savez(FOLDER / "stored.npz", signals=table.astype("f4"), fs=RATE, note="a test")
np.savez_compressed(FOLDER / "compressed.npz", time=time, **named)
scipy.io.wavfile.write(FOLDER / "scipy.wav", RATE, (table * 32768).astype("i2"))

scipy.io.savemat(FOLDER / "level4.mat", {"Fs": float(RATE), "signals": table.astype("f4")}, format="4")
scipy.io.savemat(FOLDER / "level5.mat", {"note": "a test", "signals": table.T.astype("f4"), "dt": 1 / RATE})
scipy.io.savemat(FOLDER / "struct.mat", {"run": {"t": time, **named, "spectrum": [1j, 2]}}, do_compression=True)
cells = np.empty(3, dtype=object)
cells[:] = list(named.values())
scipy.io.savemat(FOLDER / "cells.mat", {"signals": cells, "sampleRate": RATE}, do_compression=True)

with h5py.File(FOLDER / "v73.mat", "w", userblock_size=512) as file:
    for name, values in {"signals": table.T, "fs": [[float(RATE)]]}.items():
        file.create_dataset(name, data=values, compression="gzip").attrs["MATLAB_class"] = np.bytes_("double")
    file.create_dataset("note", data=np.array([[104], [105]], "u2")).attrs["MATLAB_class"] = np.bytes_("char")
with open(FOLDER / "v73.mat", "r+b") as file:
    file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")

with h5py.File(FOLDER / "groups.h5", "w") as file:
    group = file.create_group("build/layer")
    file["build"].attrs["sample_rate"] = RATE
    for name, values in named.items():
        dataset = group.create_dataset(name, data=(values * 128).astype(">i2"), chunks=(64,), compression="gzip", shuffle=True)
        dataset.attrs.update(scale_factor=1 / 128, units="V")
    group["loop"] = file["build"]
with h5py.File(FOLDER / "matrix.h5", "w") as file:
    file.create_dataset("signals", data=table.astype("f2")).attrs.update(channel_names=list(named), fs=RATE)
with h5py.File(FOLDER / "records.h5", "w") as file:
    file["table"] = records.astype([(name, "<f8" if name == "time" else "<f4") for name in records.dtype.names])
with h5py.File(FOLDER / "lzf.h5", "w") as file:
    file.create_dataset("signals", data=table, compression="lzf")
with h5py.File(FOLDER / "sparse.h5", "w") as file:
    file.create_dataset("signals", shape=(10**12,), dtype="f4", chunks=(1000,))

frame = pd.DataFrame(named)
frame.assign(time=time, note="a test").to_parquet(FOLDER / "groups.parquet", row_group_size=120, compression="zstd")
stamps = pd.to_datetime(1_700_000_000 * 10**9 + index * 2500).rename("when")
frame.set_index(stamps).to_parquet(FOLDER / "stamps.parquet")
frame.to_csv(FOLDER / "pandas.csv")
