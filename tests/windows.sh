#!/usr/bin/env bash
# Runs tests and a first session in Windows Python under wine, as a Chinese Windows would: code page 936, Chinese paths.
# Needs Debian's wine, locales and binutils-mingw-w64-x86-64, with micromamba and uv. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
home=${WINDOWS_BUILD:-$checkout/build/windows}
mkdir -p "$home/locales"

if ! cmp -s constraints.txt "$home/constraints.txt"; then
    [ -e "$home/py/python.exe" ] ||
        CONDA_OVERRIDE_WIN=10 micromamba create -y -q -p "$home/py" --platform win-64 -c conda-forge python=3.12
    uv pip install --quiet --python-platform windows --python-version 3.12 --target "$home/py/Lib/site-packages" \
        --constraint constraints.txt --editable . pytest hypothesis jsonschema psutil
    localedef -i zh_CN -f UTF-8 "$home/locales/zh_CN.UTF-8"
    # Rust extensions, such as pydantic's, take random numbers from a library that Wine 8 lacks.
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > "$home/random.def"
    x86_64-w64-mingw32-as /dev/null -o "$home/empty.o"
    x86_64-w64-mingw32-ld --shared -e 0 "$home/empty.o" "$home/random.def" -o "$home/py/bcryptprimitives.dll"
    # Nor has it CopyFile2, which shutil can do without.
    echo 'import _winapi; del _winapi.CopyFile2' > "$home/py/Lib/site-packages/sitecustomize.py"
    cp constraints.txt "$home"
fi

export WINEPREFIX=$home/prefix WINEDEBUG=-all
# Wine 8 lacks parts of the C runtime, of WMI and of the NUMA calls that torch's OpenMP makes.
export WINEDLLOVERRIDES="ucrtbase=n,b;wbemprox,winedbg.exe=d" KMP_AFFINITY=disabled
work=$home/景区\ 数据
rm -rf "$work"
mkdir -p "$work/临时"

# Python under wine needs pipes for its streams.
windows() { env LOCPATH="$home/locales" LC_ALL=zh_CN.UTF-8 wine "$@" < /dev/null 2>&1 | iconv -c -f GBK -t UTF-8; }
export PYTHONPATH=Z:$checkout TMPDIR=$work/临时
unset PYTHONDONTWRITEBYTECODE
windows winecfg -v win10
python() { windows "$home/py/python.exe" "$@"; }

if [ $# -gt 0 ]; then
    python -m pytest "$@"
    exit
fi
(
    cd "$work"
    cp "$checkout/data/network/gates.csv" 客流.csv
    python -m forecast_cli init 客流.csv --series all
    python -m forecast_cli run --jobs 2 --set "figures=[pdf]" --set split.test=14
    python -m forecast_cli predict --output 计划.xlsx
    test -s 计划.xlsx
    test -z "$(ls -A --ignore 'wine-*' 临时)" || { echo "Temporary files were left in $PWD/临时"; exit 1; }
)
python -m pytest tests/data tests/calendar/test_files.py \
    tests/commands/test_{run,predict,review,run_folder,long_runs,surroundings,language}.py
