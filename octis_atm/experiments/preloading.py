"""Imported only by the process that workers fork from, so that they start with torch and the models loaded."""

import gc
import importlib

gc.disable()  # importing makes millions of objects that never die
importlib.import_module("octis_atm.experiments.runs")
gc.freeze()
gc.enable()
