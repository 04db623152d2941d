"""One file for each library, under the name of its package.

It defines `adapter_for(class)` and `IS_SAFE_TO_FORK`, and `DISTRIBUTION` if pip knows the library
by another name. It must load without its library, which users need not have.
"""
