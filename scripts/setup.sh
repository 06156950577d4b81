#!/bin/sh
# What the Makefile needs from the system, on Debian, Ubuntu or macOS.
#
#     setup.sh programs    find or install Redis and Chromium
#     setup.sh venv DIR    make a virtual environment with Python 3.11 to 3.14
set -eu

has() {
    for program; do
        command -v "$program" >/dev/null && return 0
    done
    return 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif [ -t 0 ]; then
        has sudo && sudo "$@"
    else
        has sudo && sudo -n "$@"
    fi
}

apt_install() {
    has apt-get || return 1
    echo "Installing $1 with apt-get."
    # One broken source fails the update, though the package may still be there.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "$1" >/dev/null
}

is_macos() { [ "$(uname)" = Darwin ]; }

need_redis() {
    if [ -n "${LACEWING_REDIS_URL:-}" ] || has redis-server valkey-server; then
        return
    elif is_macos; then
        cure="brew install redis"
        has brew && $cure && return
    else
        cure="sudo apt-get install redis-server"
        apt_install redis-server && return
    fi
    echo "Lacewing needs Redis or Valkey, and could not install it. Run: $cure" >&2
    exit 1
}

# Only pages that scripts build need a browser, so going without is no failure.
want_chromium() {
    if [ -n "${LACEWING_CHROMIUM:-}" ] ||
        has chromium-headless-shell chromium chromium-browser google-chrome; then
        return
    elif is_macos; then
        for folder in /Applications "$HOME/Applications"; do
            [ -d "$folder/Chromium.app" ] || [ -d "$folder/Google Chrome.app" ] && return
        done
        cure="brew install --cask chromium"
        has brew && $cure && return
    elif grep -qs '^ID=ubuntu' /etc/os-release; then
        # Ubuntu ships Chromium as a snap only.
        cure="sudo snap install chromium"
        has snap && as_root snap install chromium && return
    else
        cure="sudo apt-get install chromium"
        # The headless shell needs half the CPU, but not every release has it.
        apt_install chromium-headless-shell || apt_install chromium && return
    fi
    echo "Going on without Chromium. To render pages that need JavaScript, run: $cure" >&2
}

# Several dependencies have no wheels for Python 3.15 yet.
find_python() {
    check='import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))'
    for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11}; do
        has "$python" && "$python" -c "$check" 2>/dev/null && return
    done
    # A Linux release packages one Python, which is the one that was just refused.
    if is_macos; then cure="brew install python@3.14"; else cure="uv python install 3.14"; fi
    echo "Lacewing needs Python 3.11 to 3.14. Set PYTHON to one, or run: $cure" >&2
    exit 1
}

make_venv() {
    find_python
    # Debian and Ubuntu ship this part of Python as a package of its own.
    if ! "$python" -c 'import ensurepip' 2>/dev/null; then
        package=$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')
        if ! apt_install "$package"; then
            echo "This Python cannot make a venv. Run: sudo apt-get install $package" >&2
            exit 1
        fi
    fi
    "$python" -m venv "$1"
}

case ${1:-} in
programs) need_redis; want_chromium ;;
venv) make_venv "$2" ;;
*) echo "usage: setup.sh programs | venv DIR" >&2; exit 2 ;;
esac
