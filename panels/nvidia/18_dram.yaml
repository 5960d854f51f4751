panel:
  number: 18
  id: dram
  title: Device Memory
  about: Traffic between L2 and the GPU's own memory.
  tables:
    - title: Bandwidth
      chart: peak
      metrics:
        dram_bandwidth:
          label: Memory Throughput
          value: first(dram__bytes.sum.per_second, dram_rate)
          peak: peak_dram
          unit: B/s
          better: higher
          akin: [dram_rate]
          about: Bytes read and written in device memory each second.
        "dram_{id}_bandwidth":
          label: "{name} Throughput"
          count: "{bytes}"
          per: seconds
          peak: peak_dram
          unit: B/s
          better: higher
          about: Bytes {verb} device memory each second.
          each: &directions
            - {id: read, name: Read, bytes: dram_bytes_in, verb: read from}
            - {id: write, name: Write, bytes: dram_bytes_out, verb: written to}

    - title: Traffic
      metrics:
        "dram_{id}_bytes":
          label: "{name} Bytes"
          count: "{bytes}"
          unit: B
          better: lower
          about: Bytes {verb} device memory. What L2 serves or still holds at the end is left out.
          each: *directions
