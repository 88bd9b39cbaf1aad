load_from:
  - python_module:
      module_name: grb_assets.definitions
      location_name: grb_assets.definitions
