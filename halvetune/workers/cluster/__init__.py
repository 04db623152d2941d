"""Fits on a Dask cluster: `pool` > `session` > `link` > the scheduler > `relay` > `host`.

Each Dask worker starts a host, a process that runs local workers. So a fit shares no process
with other people's work, and can be killed alone. Dask only carries the messages.
"""
