from importlib import import_module

# By name, as the core imports nothing from the layers above it.
import_module("fusionmetrics.cli").main()
