# Synthetic.
name: Stored chip
inherits: MI300X
sources: {lab: A made-up measurement}
figures:
  half_clock: 850
  clock_mhz: [2 * half_clock, lab]
roofs:
  dram: 4e12
measured:
  vector_fp32: [5e13, lab]
corrections:
  - {when: compute_units > 1000, drop: [compute_units], because: it counts too many}
