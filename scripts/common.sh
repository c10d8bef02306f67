# shellcheck shell=bash disable=SC2034 # The scripts that read it use its variables.
# What the scripts and .ci/run share. Reading it moves to the top of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Debian's names for everything that the program needs to build. Assimp links zlib without depending on it.
packages=(
  cmake g++ ninja-build
  libassimp-dev libcli11-dev libeigen3-dev libfcl-dev libgeos-dev libhwy-dev libjs-three liblzf-dev liboctomap-dev libompl-dev
  libpng-dev libtinyxml2-dev libutfcpp-dev libyaml-cpp-dev nlohmann-json3-dev zlib1g-dev
)
test_packages=(chromium dpkg-dev file firefox-esr libgmock-dev libgtest-dev locales pybind11-dev python3-dev python3-venv xauth xvfb zsh)
clang_packages=(clang libclang-rt-dev lld)
lint_packages=(clang-format clang-tidy git python3-venv shellcheck)
benchmark_packages=(libbenchmark-dev)
build_folder=build

# Installs those of the given Debian packages that are missing.
install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here. Going on as if these were installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Prints the Debian mirror that this machine's apt uses. CLEARWAY_MIRROR overrides it.
debian_mirror() {
  # shellcheck disable=SC2016 # apt expands it.
  local mirror=${CLEARWAY_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
  echo "${mirror:?apt knows no Debian mirror. Run apt-get update, or set CLEARWAY_MIRROR.}"
}

# Prints how many compilers to run at once: one a core, with 1.5 GB of memory for each.
# CMAKE_BUILD_PARALLEL_LEVEL overrides it.
job_count() {
  local cores memory_kb limit jobs
  cores=$(nproc)
  memory_kb=$(awk '/^MemAvailable:/ {print $2}' /proc/meminfo)
  limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true) # A container's limit, in bytes.
  if [[ $limit =~ ^[0-9]+$ ]] && ((limit / 1024 < memory_kb)); then memory_kb=$((limit / 1024)); fi
  jobs=$((memory_kb / 1500000))
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs < 1 ? 1 : jobs < cores ? jobs : cores))}"
}

# get_mujoco [ARCHITECTURE] fetches MuJoCo's wheel with pip, once, and prints the folder for -DCLEARWAY_MUJOCO.
get_mujoco() {
  local version=4.2.0 machine=${1:-$(uname -m)}
  local folder=$PWD/.cache/mujoco-$version-$machine
  if [[ ! -d $folder ]]; then
    python3 -m pip --version >/dev/null 2>&1 || install_missing python3-pip >&2 || return
    rm -rf "$folder.part"
    # mujoco-core has the library and its headers, which are the same for every version of Python.
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --no-deps --no-compile \
      --only-binary :all: --python-version 3.12 --platform "manylinux_2_28_$machine" --target "$folder.part" \
      "mujoco-core==$version" >&2 || return
    mv "$folder.part" "$folder"
  fi
  echo "$folder"
}

# configure FOLDER [CMAKE OPTIONS...]
configure() { CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B "$1" --log-level=WARNING "${@:2}"; }

# build TARGET [CMAKE OPTIONS...] builds in $build_folder.
build() {
  if [[ $* == *-DCLEARWAY_BENCHMARKS=ON* ]]; then packages+=("${benchmark_packages[@]}"); fi
  install_missing "${packages[@]}"
  local mujoco=
  if [[ $* != *-DCLEARWAY_MUJOCO=* && $* != *-DCLEARWAY_FUZZ=ON* ]]; then
    mujoco=$(get_mujoco "$(uname -m)") || echo "MuJoCo could not be fetched, so this build will not read MJCF files." >&2
  fi
  configure "$build_folder" -DCLEARWAY_PCH=ON -DCLEARWAY_MUJOCO="$mujoco" "${@:2}"
  cmake --build "$build_folder" --target "$1" --parallel "$(job_count)"
}
