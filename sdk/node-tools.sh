# Sourced from the repository's root. Puts node, npm, tsc and deno from conda-forge on PATH.
node_tools=$PWD/target/tools/node
if [ ! -x "$node_tools/bin/tsc" ]; then
  micromamba create --quiet --yes --prefix "$node_tools" --channel conda-forge nodejs=26 typescript=5.9 deno=2.8
fi
# conda-forge's tsc finds itself through CONDA_PREFIX.
export PATH=$node_tools/bin:$PATH CONDA_PREFIX=$node_tools
export DENO_NO_UPDATE_CHECK=1 npm_config_offline=true npm_config_update_notifier=false
