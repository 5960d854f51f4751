panel:
  number: 1
  id: system_info
  title: System Info
  about: The device, and where the capture came from.
  tables:
    - {title: Device, source: device}
    - {title: Capture, source: capture}
    - {title: System, source: system}

# The device table shows the figures that have a label, in this order.
labels:
  compute_units: Compute units
  clock_mhz: Clock
  memory_clock_mhz: Memory clock
  wave_size: Threads per wave
  max_waves_per_cu: Waves per compute unit, at most
  max_block_size: Threads per block, at most
  shared_size: Shared memory per compute unit
  l1_size: L1 size
  l2_size: L2 size
  llc_size: Last-level cache size
  launch_ns: Fixed cost of a launch
