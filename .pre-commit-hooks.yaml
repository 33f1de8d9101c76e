- id: gfxstack-lint
  name: gfxstack lint
  description: Find ROCm faults in Dockerfiles and Apptainer definitions
  entry: gfxstack lint
  language: system
  files: '(?i)(^|/)((docker|container)file([._-][^/]*)?|[^/]*\.((docker|container)file|def))$'
  exclude: '\.(dockerignore|j2|jinja|in|tmpl|tpl|template|md|rst|ya?ml|json|py|sh|go)$'
