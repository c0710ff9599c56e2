# shellcheck shell=bash
# Sourced by the other scripts: installing what is missing, and building. All of it prints to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Each need is KIND:NAME:DEBIAN_PACKAGE.
declare -A needs=(
    [build]="command:cc:gcc header:stdio.h:libc6-dev command:meson:meson command:ninja:ninja-build
        command:pkg-config:pkg-config command:protoc-c:protobuf-c-compiler library:glib-2.0:libglib2.0-dev
        library:jansson:libjansson-dev library:libfyaml:libfyaml-dev library:libxml-2.0:libxml2-dev
        library:sqlite3:libsqlite3-dev library:gnutls:libgnutls28-dev library:libmicrohttpd:libmicrohttpd-dev
        library:libnghttp2:libnghttp2-dev library:libcurl:libcurl4-gnutls-dev library:zlib:zlib1g-dev
        library:libprotobuf-c:libprotobuf-c-dev header:grpc/grpc.h:libgrpc-dev library:libzip:libzip-dev
        file:/usr/share/zoneinfo/Europe/Berlin:tzdata"
    [node]="command:node:nodejs command:npm:npm"
    [java]="command:javac:default-jdk-headless file:/usr/share/java/groovy-all.jar:groovy
        file:/usr/share/java/Saxon-HE.jar:libsaxonhe-java"
    [unit]="library:cmocka:libcmocka-dev header:avro.h:libavro-dev"
    [test]="command:curl:curl command:git:git command:jq:jq
        command:chromium:chromium command:firefox-esr:firefox-esr
        python:grpc:python3-grpcio python:grpc_tools:python3-grpc-tools
        python:aiosmtpd:python3-aiosmtpd python:psycopg2:python3-psycopg2 command:go:golang-go
        command:javac:default-jdk-headless files:/usr/lib/postgresql/*/bin/initdb:postgresql"
    [lint]="command:clang-format:clang-format command:clang-tidy:clang-tidy command:shellcheck:shellcheck
        command:git:git"
    [fuzz]="command:clang:clang fuzzer:libclang_rt.fuzzer:libclang-rt-dev"
    [bench]="command:wrk:wrk command:chromium:chromium command:javac:default-jdk-headless command:go:golang-go"
    [coverage]="command:gcovr:gcovr"
    [package]="command:dpkg-shlibdeps:dpkg-dev"
    [image]="file:/usr/bin/buildah:buildah command:mmdebstrap:mmdebstrap command:ip:iproute2 command:jq:jq
        command:curl:curl"
)

present() {
    case $1 in
    command) command -v "$2" ;;
    library) pkg-config --exists "$2" ;;
    header) echo "#if !__has_include(<$2>)
#error
#endif" | cc -E - ;;
    file) test -e "$2" ;;
    files) compgen -G "$2" ;;
    python) /usr/bin/python3 -c "import $2" ;;
    fuzzer) compgen -G "$(clang -print-resource-dir)/lib/*/$2*" ;;
    esac >/dev/null 2>&1
}

# require GROUP...: installs what those groups need on Debian and Ubuntu, and lists it elsewhere.
require() {
    local group need kind name package missing=() packages=() sudo=()
    for group in "$@"; do
        for need in ${needs[$group]}; do
            IFS=: read -r kind name package <<<"$need"
            present "$kind" "$name" || { missing+=("$name ($kind; Debian calls it $package)") && packages+=("$package"); }
        done
    done
    [ ${#packages[@]} -gt 0 ] || return 0

    if ! command -v apt-get >/dev/null; then
        echo "Install these with your package manager, then try again:"
        printf '  %s\n' "${missing[@]}"
        exit 3
    fi
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    echo "Installing with ${sudo[*]:+sudo }apt-get: ${packages[*]}"
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
} >&2

require_npm_packages() {
    require node
    if ! cmp -s "$root/package-lock.json" "$root/node_modules/.installed-lock"; then
        echo "Installing the npm packages of package.json"
        (cd "$root" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
        cp "$root/package-lock.json" "$root/node_modules/.installed-lock"
    fi
} >&2

# Debian has no actionlint, so it comes from conda-forge, into a folder of the checkout.
require_actionlint() {
    PATH=$PATH:$root/build-tools/bin
    present command actionlint && return
    if ! present command micromamba; then
        echo "Install actionlint, or micromamba so that it can be fetched from conda-forge, then try again."
        exit 3
    fi
    echo "Installing with micromamba: actionlint"
    micromamba create --quiet --yes --prefix "$root/build-tools" --override-channels --channel conda-forge actionlint
} >&2

quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output" >&2 && return 3; }
}

# build FOLDER TARGET [MESON_OPTION...]: several scripts may call it at once.
build() {
    local folder=$root/$1 target=$2
    shift 2
    mkdir -p "$folder"
    (
        flock 9
        if [ ! -f "$folder/build.ninja" ]; then
            echo "Building in ${folder#"$root"/}/; the first time takes a minute or two" >&2
            quietly meson setup "$folder" "$root" "$@" || exit 3
        elif [ $# -gt 0 ]; then
            quietly meson configure "$folder" "$@" || exit 3
        fi
        quietly ninja -C "$folder" "$target"
    ) 9>"$folder/.lock"
}
