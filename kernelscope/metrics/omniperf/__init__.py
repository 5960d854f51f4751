"""Panel files in the grammar of Omniperf and rocprofiler-compute."""
