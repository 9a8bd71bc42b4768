# Sourced from the repository's root by the scripts that run the Lambdas on this machine.

# Installs a requirements file into target/tools/NAME, unless it is there already.
install_tools() {
    local venv="target/tools/$1" requirements="$2"
    local stamp="$venv/$(basename "$requirements")"
    cmp -s "$requirements" "$stamp" && return
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$requirements"
    cp "$requirements" "$stamp"
}

# Builds for this machine's processor, under a folder of its own, so that a later `sam deploy` or
# `cargo lambda deploy` never picks these binaries up. MODE is debug or release.
build_lambdas() {
    local mode="$1" architecture settings=(CARGO_TARGET_DIR="$PWD/target/sam/$1/cargo" CARGO_INCREMENTAL=0)
    architecture=$(uname -m | sed s/aarch64/arm64/)
    export WATCHPOST_SAM_BUILD="$PWD/target/sam/$mode/built"
    [[ $mode == debug ]] && settings+=(SAM_BUILD_MODE=debug CARGO_PROFILE_DEV_DEBUG=false CARGO_PROFILE_DEV_STRIP=symbols)
    env "${settings[@]}" \
        sam build --build-dir "$WATCHPOST_SAM_BUILD" --parameter-overrides "Architecture=$architecture"
}

# MiniStack and SAM need different versions of botocore.
install_tools ministack infra/local/requirements-ministack.txt
install_tools sam infra/local/requirements-sam.txt
export PATH="$PWD/target/tools/sam/bin:$PATH"

# Nothing from here on can use a real account.
for name in $(compgen -e AWS_); do unset "$name"; done
export AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_DEFAULT_REGION=us-east-1 AWS_REGION=us-east-1
export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null AWS_EC2_METADATA_DISABLED=true
export AWS_ENDPOINT_URL=http://127.0.0.1:4566 SAM_CLI_TELEMETRY=0
