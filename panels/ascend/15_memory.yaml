counters:
  - "{aic_,aiv_,}{ub,l1,l2,main_mem}_{read,write}_bw"
  - "{aic_,aiv_,}{read,write}_main_memory_datas"
  - "{aic_,aiv_,}{GM_to_L1,L1_to_GM,L0C_to_L1,L0C_to_GM,GM_to_UB,UB_to_GM}_{datas,bw_usage_rate}"
  - "{aic,aiv}_{mte1,mte2,mte3,fixpipe}_{active_bw,instructions}"

terms:
  core_read_bytes: >
    counted * first(aic_read_main_memory_datas + aiv_read_main_memory_datas,
                    aic_read_main_memory_datas, aiv_read_main_memory_datas, read_main_memory_datas)
  core_write_bytes: >
    counted * first(aic_write_main_memory_datas + aiv_write_main_memory_datas,
                    aic_write_main_memory_datas, aiv_write_main_memory_datas, write_main_memory_datas)

panel:
  number: 15
  id: memory
  title: Global Memory
  about: Traffic between the cores and global memory, L2 hits included. Collect the MemoryAccess or Memory group.
  tables:
    - title: Data Moved
      metrics:
        "gm_{way}_bytes":
          label: "{Way} by the cores"
          count: core_{way}_bytes
          unit: B
          better: lower
          akin: [l2_traffic]
          about: "{Way} by all cores at global memory, whether L2 or HBM served it."
          each: [{way: read, Way: Bytes read}, {way: write, Way: Bytes written}]
        reload_factor:
          label: Moved over needed
          count: bytes_l2
          per: work_bytes
          unit: x
          better: lower
          about: The bytes that the cores moved over the least that the shapes allow. Small tiles raise it.
        "{id}_bytes":
          label: "{source} to {target}"
          count: first({side}_{source}_to_{target}_datas, {source}_to_{target}_datas) * {side}_only
          unit: B
          better: lower
          about: Bytes that all cores moved from {source} to {target}.
          each: &paths
            - {id: gm_to_l1, source: GM, target: L1, side: aic}
            - {id: l1_to_gm, source: L1, target: GM, side: aic}
            - {id: l0c_to_l1, source: L0C, target: L1, side: aic}
            - {id: l0c_to_gm, source: L0C, target: GM, side: aic}
            - {id: gm_to_ub, source: GM, target: UB, side: aiv}
            - {id: ub_to_gm, source: UB, target: GM, side: aiv}

    - title: Bandwidth of One Core
      about: These are per core, so they are not to be set against the chip's HBM figure.
      metrics:
        "{side}_{place}_{way}_rate":
          label: "{Place} {way}s, {Side} core"
          value: first({side}_{place}_{way}_bw, {plain}{place}_{way}_bw) * {side}_only
          weight: "{side}_weight"
          unit: B/s
          better: higher
          about: The rate of the average {Side} core's {way}s at {Place}.
          each:
            - {side: aic, Side: AI, plain: "", place: main_mem, Place: GM, way: read}
            - {side: aic, Side: AI, plain: "", place: main_mem, Place: GM, way: write}
            - {side: aic, Side: AI, plain: "", place: l2, Place: L2, way: read}
            - {side: aic, Side: AI, plain: "", place: l2, Place: L2, way: write}
            - {side: aiv, Side: vector, plain: aiv_, place: main_mem, Place: GM, way: read}
            - {side: aiv, Side: vector, plain: aiv_, place: main_mem, Place: GM, way: write}
            - {side: aiv, Side: vector, plain: aiv_, place: l2, Place: L2, way: read}
            - {side: aiv, Side: vector, plain: aiv_, place: l2, Place: L2, way: write}

    - title: Use of Each Path
      chart: peak
      sparse: true
      metrics:
        "{id}_usage":
          label: "{source} to {target}"
          value: "{side}_{source}_to_{target}_bw_usage_rate * {side}_only"
          weight: "{side}_weight"
          peak: 100
          unit: "%"
          better: higher
          about: The average core's rate from {source} to {target}, against the limit that `msprof op` assumes.
          each: *paths

    - title: Transfer Pipes
      sparse: true
      metrics:
        "{side}_{pipe}_active_rate":
          label: "{Pipe} while busy, {Side} core"
          value: "{side}_{pipe}_active_bw * {side}_only"
          weight: first({side}_{pipe}_time, duration_ns)
          unit: B/s
          better: higher
          about: One core's bytes over the time in which its {Pipe} was busy. It is not the kernel's bandwidth.
          each: &movers
            - {side: aic, Side: AI, pipe: mte1, Pipe: MTE1}
            - {side: aic, Side: AI, pipe: mte2, Pipe: MTE2}
            - {side: aic, Side: AI, pipe: mte3, Pipe: MTE3}
            - {side: aic, Side: AI, pipe: fixpipe, Pipe: FixPipe}
            - {side: aiv, Side: vector, pipe: mte2, Pipe: MTE2}
            - {side: aiv, Side: vector, pipe: mte3, Pipe: MTE3}
        "{side}_{pipe}_transfers":
          label: "{Pipe} instructions, {Side} cores"
          count: "{side}_{pipe}_instructions * {side}_only"
          unit: instr
          better: lower
          about: Instructions issued to {Pipe} on all {Side} cores. Many small transfers are slower than a few large.
          each: *movers
