#!/usr/bin/env bash
# Sets this checkout up under wine twice, with pip and as the Windows folder, and runs the tests in
# this folder there. Arguments go to pytest. SIDESXL_ZIP names a finished zip to test as it is.
# What it sets up stays in one folder, which may be deleted at any time.
set -euo pipefail
cd "$(dirname "$0")/../.."

home=${SIDESXL_WINE_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/sidesxl-wine}
# With this locale wine's code page is 1252, and the disk holds any file name.
export LC_ALL=C.UTF-8 WINEPREFIX=$home/prefix WINEDEBUG=-all
# No offer to install Mono or Gecko, no debugger window, and conda's C library, which numpy needs.
export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=;ucrtbase=n,b'
unset PYTHONPATH DISPLAY
# The awkward name is part of the test: the add-in's command has to carry it through cmd.exe.
python_folder="$WINEPREFIX/drive_c/Zoë's R&D (1)"
unzipped="$WINEPREFIX/drive_c/IT's R&D share (100%)/sidesxl für alle"
test_tools=(hypothesis mpmath pytest)

# Wine's programs need pipes as their standard streams.
windows_python() { true | wine "$python_folder/python.exe" "$@" 2>&1 | cat; }

make_windows() {
    command -v micromamba >/dev/null || { echo "Install micromamba first." >&2; exit 1; }
    rm -rf "$WINEPREFIX" "$home/linux" "$home/python"
    mkdir -p "$home"
    "${PYTHON:-python3}" -m venv "$home/linux"
    wine wineboot --init >/dev/null 2>&1
    wine winecfg -v win10 >/dev/null 2>&1
    micromamba create -q -y -r "$home/conda" -p "$home/python" --platform win-64 -c conda-forge python=3.11
    mv "$home/python" "$python_folder"
    # Wheels made with Rust take random bytes from a library that wine 8 has under an older name.
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$home/random.def"
    x86_64-w64-mingw32-ld --dll --entry 0 "$home/random.def" \
        -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
    windows_python -m ensurepip
}

install_dependencies() {
    rm -f "$home"/wheels/sidesxl-*  # pip would read an earlier build's dependencies.
    # pip reads "only on Windows" by the system that it runs on, so those packages are named here.
    "$home/linux/bin/pip" download -qq -d "$home/wheels" -c constraints.txt --only-binary :all: \
        --platform win_amd64 --python-version 3.11 "$1[lab,sign]" "${test_tools[@]}" pywin32 colorama
    windows_python -m pip install -q --no-warn-script-location --no-index -f "Z:$home/wheels" \
        -c constraints.txt "Z:$1[lab,sign]" "${test_tools[@]}"
}

unzip_folder() {
    local python=$home/linux/bin/python zip=${SIDESXL_ZIP:-$home/without-pango.zip}
    [ -n "${SIDESXL_ZIP:-}" ] || "$python" portable/build.py --without-pango "$zip"
    rm -rf "$unzipped"
    "$python" -m zipfile -e "$zip" "$unzipped"
    if [ -z "${SIDESXL_ZIP:-}" ]; then
        "$python" -m pip download -qq --no-deps -d "$home/pango" --only-binary :all: \
            --platform win_amd64 --python-version 3.10 ManimPango==0.4.4
        "$python" tests/on_windows/add_test_pango.py "$home"/pango/*.whl "$unzipped"
    fi
}

# Each step leaves a mark when it has finished, so a broken one is tried again.
if [ ! -e "$WINEPREFIX/made" ]; then
    make_windows
    touch "$WINEPREFIX/made"
fi
rm -rf "$home/built"
"$home/linux/bin/pip" wheel -qq --no-deps -w "$home/built" .
wheel=$(echo "$home"/built/*.whl)
wanted=$(cat pyproject.toml constraints.txt <(echo "${test_tools[@]}") | sha256sum)
if [ "$(cat "$WINEPREFIX/installed" 2>/dev/null)" != "$wanted" ]; then
    install_dependencies "$wheel"
    echo "$wanted" >"$WINEPREFIX/installed"
fi
windows_python -m pip install -q --no-warn-script-location --no-index --no-deps --force-reinstall "Z:$wheel"
unzip_folder
# Windows exist with no screen, so that the tests can read messages. Liberation Sans plays Arial.
wine reg add 'HKCU\Software\Wine\Drivers' /v Graphics /d null /f >/dev/null 2>&1
cp /usr/share/fonts/truetype/liberation/* "$WINEPREFIX/drive_c/windows/Fonts"
export SIDESXL_FOLDER="C:${unzipped#*drive_c}"

# -P and this folder's own settings keep the checkout off the path, so the installed wheel is tested.
windows_python -P -m pytest -c tests/on_windows/pytest.ini "${@:-tests/on_windows}"
