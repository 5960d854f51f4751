panel:
  number: 22
  id: source
  title: Hottest Code
  about: Where warps were sampled most often. It shows source lines if the kernel was built with -lineinfo.
  tables:
    - {title: Hottest Code, source: source}
