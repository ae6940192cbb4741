rules:
  unpinned-uses:
    config:
      # These publishers' actions may be named by a tag. Any other needs a commit's hash.
      policies:
        actions/*: ref-pin
        docker/*: ref-pin
        mamba-org/*: ref-pin
