# Sourced by run and test: `prepare run` or `prepare test` brings .venv up to date, and sets $python.
# shellcheck disable=SC2154 # They set $root.

prepare() {
  python="$root/.venv/bin/python"
  if [ ! -x "$root/.venv/bin/pip" ]; then
    for candidate in python3 python3.14 python3.13 python3.12 python3.11 python ""; do
      [ -n "$candidate" ] || { echo "oar-ls needs Python 3.11 or newer on PATH." >&2; exit 1; }
      "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
    done
    "$candidate" -m venv "$root/.venv"
  fi

  stamp="$root/.venv/prepared-for-$1"
  wanted=$(cat "$root/pyproject.toml" "$root/requirements.txt" | cksum)
  [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ] || return 0
  echo "Installing Python packages into .venv..." >&2
  case $1 in
    run) packages="--editable . --group tools" ;;
    test) packages="--editable .[cursor] --group dev" ;;
  esac
  (
    cd "$root" || exit
    set -f
    "$python" -m pip install --quiet --disable-pip-version-check "$(grep '^uv==' requirements.txt)"
    # shellcheck disable=SC2086
    .venv/bin/uv pip install --quiet --python "$python" --compile-bytecode --constraint requirements.txt $packages
  ) >&2
  echo "$wanted" >"$stamp"
}
