"""Writing loses nothing, whatever stands in the way and wherever it fails."""

import errno
import itertools
import os
import re
import shutil
import stat
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidesxl import files
from sidesxl.errors import InputError, MachineError
from sidesxl.files.checksums import LIST_NAME

from audits import snapshot

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs modes, links and fork")


def write_files(contents, purpose="report"):
    return files.write_files(contents, purpose)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def break_at(step, stop, patch):
    calls = itertools.count()
    for name in ("fsync", "replace", "mkdir"):
        real = getattr(os, name)
        patch(
            os, name, lambda *a, _real=real, **k: stop() if next(calls) == step else _real(*a, **k)
        )


def test_its_own_file_is_replaced_and_not_kept(tmp_path, capsys):
    for content in (b"one", b"two"):
        assert write_files({tmp_path / "out/a.txt": content}) == []
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    write_files({moved / "a.txt": b"three", moved / "b.txt": b"b"})
    write_files({moved / "b.txt": None, moved / "absent.txt": None})
    assert (snapshot(moved), capsys.readouterr().err) == ({"a.txt": b"three"}, "")


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(tmp_path, capsys):
    write_files({(path := tmp_path / "a.txt"): b"ours"})
    before = path.stat()
    path.write_bytes(b"mine")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert write_files({path: b"next"}) == [tmp_path / "a.kept-1.txt"]
    assert snapshot(tmp_path) == {"a.txt": b"next", "a.kept-1.txt": b"mine"}
    assert f"Kept the earlier {path} as {tmp_path / 'a.kept-1.txt'}" in capsys.readouterr().err


def test_a_copy_by_the_user_and_a_file_for_another_purpose_are_kept(tmp_path):
    write_files({tmp_path / "a.txt": b"ours"}, "report")
    shutil.copy2(tmp_path / "a.txt", tmp_path / "final.txt")
    assert write_files({tmp_path / "final.txt": b"next"}, "report")
    assert write_files({tmp_path / "a.txt": b"next"}, "fill")


def test_its_own_files_are_known_after_a_zip_and_on_a_disk_that_rounds_times(tmp_path):
    write_files({tmp_path / "out/a.txt": b"ours", tmp_path / "out/b.txt": b"ours"})
    shutil.unpack_archive(shutil.make_archive(tmp_path / "sent", "zip", tmp_path / "out"), tmp_path)
    (tmp_path / "b.txt").write_bytes(b"mine")
    for path in tmp_path.iterdir():
        os.utime(path, (1_800_000_000, 1_800_000_000))
    kept = write_files({tmp_path / "a.txt": b"next", tmp_path / "b.txt": b"next"})
    assert kept == [tmp_path / "b.kept-1.txt"]


def test_the_list_names_nothing_and_forgets_what_has_gone(tmp_path):
    write_files({tmp_path / "used/Alder.txt": b"rival", tmp_path / "used/a.txt": b"all bids"})
    (tmp_path / "used/Alder.txt").unlink()
    for folder in ("used", "fresh"):
        files.write_files({tmp_path / folder / "a.txt": b"x"}, "for Birch", keep_in=tmp_path)
    listed = (tmp_path / "used" / LIST_NAME).read_text()
    assert listed == (tmp_path / "fresh" / LIST_NAME).read_text()
    assert re.fullmatch(r"#.*\n[0-9a-f]+ [0-9a-f]+\n", listed)


@pytest.mark.parametrize(
    ("change", "is_kept"),
    [
        (lambda text: text.replace(b"\n", b"\r\n"), False),
        (lambda text: text[:-9], True),
        (lambda text: b"", True),
        (lambda text: bytes(range(256)), True),
    ],
)
def test_a_damaged_list_at_worst_keeps_a_file_once(tmp_path, change, is_kept):
    write_files({(path := tmp_path / "a.txt"): b"one"})
    (tmp_path / LIST_NAME).write_bytes(change((tmp_path / LIST_NAME).read_bytes()))
    assert [bool(write_files({path: text})) for text in (b"two", b"three")] == [is_kept, False]


def test_without_a_purpose_there_is_no_list(tmp_path):
    files.write_files({tmp_path / "a.txt": b"one"})
    assert list(tmp_path.iterdir()) == [tmp_path / "a.txt"]


def test_a_file_that_cannot_be_put_back_is_named(tmp_path, monkeypatch):
    write_files({tmp_path / "a": b"old", tmp_path / "b": b"old"})
    calls, replace = itertools.count(), os.replace

    def only_once(*paths):
        if next(calls):
            raise OSError(errno.EIO, "The network has gone")
        replace(*paths)

    monkeypatch.setattr(os, "replace", only_once)
    with pytest.raises(MachineError, match=r"mix two runs: .*a could not be put back\.$"):
        write_files({tmp_path / "a": b"new", tmp_path / "b": b"new"})


def test_identical_content_is_left_alone(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(b"same")
    before = path.stat()
    assert write_files({path: b"same"}) == []
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@posix_only
def test_a_kept_name_is_never_one_in_use(tmp_path):
    (tmp_path / "a.kept-1.txt").write_bytes(b"older")
    (tmp_path / "a.kept-2.txt").mkdir()
    (tmp_path / "a.kept-3.txt").symlink_to("nowhere")
    (tmp_path / "a.txt").write_bytes(b"mine")
    write_files({tmp_path / "a.txt": None})
    assert snapshot(tmp_path) == {"a.kept-1.txt": b"older", "a.kept-4.txt": b"mine"}


@posix_only
@pytest.mark.parametrize("target", ["elsewhere/a.txt", "elsewhere", "nowhere"])
def test_a_link_is_kept_and_not_written_through(tmp_path, target):
    write_files({tmp_path / "elsewhere/a.txt": b"far"})
    (tmp_path / "a.txt").symlink_to(target)
    write_files({tmp_path / "a.txt": b"near"})
    assert (tmp_path / "a.kept-1.txt").readlink() == Path(target)
    assert (tmp_path / "elsewhere/a.txt").read_bytes() == b"far"
    assert (tmp_path / "a.txt").read_bytes() == b"near"
    assert not mode(tmp_path / "a.txt") & stat.S_IXUSR


def test_a_folder_in_the_way_changes_nothing(tmp_path):
    (tmp_path / "b").mkdir()
    with pytest.raises(InputError, match="is not a file"):
        write_files({tmp_path / "a": b"a", tmp_path / "b": b"b"})
    assert snapshot(tmp_path) == {}


@posix_only
@pytest.mark.parametrize("wanted", [0o600, 0o640, 0o666])
@pytest.mark.parametrize("is_edited", [False, True])
def test_permissions_stay_and_no_draft_is_more_open(tmp_path, monkeypatch, wanted, is_edited):
    write_files({(path := tmp_path / "a.txt"): b"ours"})
    if is_edited:
        path.write_bytes(b"mine")
    path.chmod(wanted)
    at_birth, real_open = [], os.open

    def watched(*arguments, **keywords):
        handle = real_open(*arguments, **keywords)
        at_birth.append(stat.S_IMODE(os.fstat(handle).st_mode))
        return handle

    monkeypatch.setattr(os, "open", watched)
    write_files({path: b"next"})
    assert set(at_birth) == {0o600}
    assert [mode(each) for each in tmp_path.glob("a.*")] == [wanted] * (1 + is_edited)


@pytest.fixture
def mixed(tmp_path):
    """A change that replaces, keeps, adds and removes."""
    folder = tmp_path / "out"
    write_files({folder / "ours": b"old", folder / "stale": b"stale"})
    (folder / "mine").write_bytes(b"work")
    (folder / ".notes.tmp").write_bytes(b"notes")
    return {"mine": b"1", "stale": None, "ours": b"2", "new": b"3"}


def test_a_failure_at_any_step_changes_nothing(tmp_path, mixed, monkeypatch, capsys):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    before, failures = snapshot(tmp_path / "out"), 0
    for step in range(20):
        folder = shutil.copytree(tmp_path / "out", tmp_path / str(step))
        change = {folder / name: content for name, content in mixed.items()}
        with monkeypatch.context() as patch:
            break_at(step, full, patch.setattr)
            try:
                write_files(change)
            except MachineError:
                failures += 1
                assert (snapshot(folder), capsys.readouterr().err) == (before, ""), step
        write_files(change)
        assert capsys.readouterr().err.count("Kept") == 1
    assert 8 < failures < 20


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_at_any_step_loses_nothing(tmp_path, mixed):
    for step in itertools.count():
        folder = shutil.copytree(tmp_path / "out", tmp_path / str(step))
        change = {folder / name: content for name, content in mixed.items()}
        if not (child := os.fork()):
            try:
                break_at(step, lambda: os.kill(os.getpid(), 9), setattr)
                write_files(change)
            finally:
                os._exit(0)
        has_finished = os.waitpid(child, 0)[1] == 0
        assert (folder / "ours").read_bytes() in (b"old", b"2")
        for name, earlier in {"mine": b"work", "stale": b"stale", "new": None}.items():
            if (folder / name).exists():
                assert (folder / name).read_bytes() in (earlier, mixed[name]), step
        for draft in folder.glob("*.draft"):
            os.utime(draft, (0, 0))
        write_files(change)
        left = sorted(filter(None, snapshot(folder).values()))
        assert left == [b"1", b"2", b"3", b"notes", b"work"], step
        if has_finished:
            break
    assert step > 8


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(["edit", "write", "remove"]), st.sampled_from("ab"))))
def test_exactly_the_users_work_survives_any_history(history):
    with TemporaryDirectory() as scratch:
        wanted, current = set(), {}
        for number, (action, name) in enumerate(history):
            path, content = Path(scratch, name), f"{action} {number}".encode()
            if action == "edit":
                path.write_bytes(content)
            else:
                if current.get(name, b"").startswith(b"edit"):
                    wanted.add(current[name])
                write_files({path: content if action == "write" else None})
            current[name] = content
        wanted |= {content for content in current.values() if not content.startswith(b"remove")}
        assert sorted(snapshot(Path(scratch)).values()) == sorted(wanted)
