counters:
  - lts__t_sector{,_op_read,_op_write}_hit_rate.pct
  - lts__t_requests.sum
  - lts__t_sectors{,_srcunit_tex_op_{read,write,atom,red},_srcunit_ltcfabric,_lookup_miss}.sum
  - lts__t_sectors_aperture_{device,peer,sysmem}_lookup_miss.sum
  - lts__average_gcomp_{output_sector_compression_achieved_rate.ratio,input_sector_success_rate.pct}
  - lrc__ilc_input_sectors.sum
  - launch__persisting_l2_cache_size
  - derived__lts__t_sectors_lookup_miss_data_promoted_pct

panel:
  number: 17
  id: l2
  title: L2 Cache
  about: What reached the cache that all SMs share, and what missed it.
  tables:
    - title: Hit Rates
      chart: peak
      metrics:
        l2_hit_rate:
          like: vector_utilization
          label: L2 Hit Rate
          value: lts__t_sector_hit_rate.pct
          weight: first(lts__t_sectors.sum, seconds)
          about: Share of the sectors looked up in L2 that were there. Writes mostly count as hits.
        "l2_{id}_hit_rate":
          like: l2_hit_rate
          label: "{name} Hit Rate"
          value: lts__t_sector_op_{id}_hit_rate.pct
          about: Share of the sectors of {id}s that hit in L2.
          each: [{id: read, name: Read}, {id: write, name: Write}]

    - title: Traffic
      sparse: true
      metrics:
        l2_requests:
          label: Requests
          count: lts__t_requests.sum
          unit: requests
          better: lower
          about: Requests to L2, each for up to four sectors of one line.
        "l2_{id}":
          like: l2_requests
          label: "{label}"
          count: lts__t_sectors{raw}.sum
          unit: sectors
          about: Sectors {what}.
          each:
            - {id: sectors, label: Sectors, raw: "", what: looked up in L2}
            - {id: read_sectors, label: Read by SMs, raw: _srcunit_tex_op_read, what: that the SMs read from L2}
            - {id: write_sectors, label: Written by SMs, raw: _srcunit_tex_op_write, what: that the SMs wrote to L2}
            - {id: atomic_sectors, label: Atomics, raw: _srcunit_tex_op_atom, what: of atomics that return a value}
            - {id: reduction_sectors, label: Reductions, raw: _srcunit_tex_op_red, what: of atomics that return nothing}
            - {id: fabric_sectors, label: Between Partitions, raw: _srcunit_ltcfabric,
               what: that one half of L2 asked of the other}
            - {id: missed_sectors, label: Misses, raw: _lookup_miss, what: that were not in L2}
            - {id: device_misses, label: Misses to Device Memory, raw: _aperture_device_lookup_miss,
               what: that missed and belong to this GPU's memory}
            - {id: peer_misses, label: Misses to Peer Memory, raw: _aperture_peer_lookup_miss,
               what: that missed and belong to another GPU}
            - {id: host_misses, label: Misses to System Memory, raw: _aperture_sysmem_lookup_miss,
               what: that missed and belong to the host}

    - title: Compression and Policy
      metrics:
        "l2_{id}":
          label: L2 {label}
          value: "{raw}"
          unit: "{unit}"
          about: "{about}"
          each:
            - {id: compression_input, label: Compression Input Sectors, raw: lrc__ilc_input_sectors.sum, unit: sectors,
               about: Sectors that were offered for compression.}
            - {id: compression_success, label: Compression Success Rate, unit: "%",
               raw: lts__average_gcomp_input_sector_success_rate.pct, about: Share of those sectors that shrank.}
            - {id: compression_ratio, label: Compression Ratio, unit: ratio,
               raw: lts__average_gcomp_output_sector_compression_achieved_rate.ratio,
               about: How many times smaller the compressed data was; 0 without compressible memory.}
            - {id: persisting_size, label: Persisting Size, raw: launch__persisting_l2_cache_size, unit: bytes,
               about: The part of L2 set aside for data that is marked to stay.}
            - {id: promotion_misses, label: Sector Promotion Misses, unit: "%",
               raw: derived__lts__t_sectors_lookup_miss_data_promoted_pct,
               about: Misses on sectors that were fetched only because a neighbour was asked for.}
