package blob

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
)

func keyOf(n int) string { return fmt.Sprintf("%032x", n) }

func noise(size int64) io.Reader { return io.LimitReader(rand.NewChaCha8([32]byte{1}), size) }

func mustOpen(t *testing.T, location string) Store {
	t.Helper()
	store, err := Open(t.Context(), location, Options{adjustTransport: loopbackOnly})
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func TestFolder(t *testing.T) {
	root := filepath.Join(t.TempDir(), "a", "images")
	testContract(t, mustOpen(t, root), func() (names []string) {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := entry.Info()
			if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
			if !entry.IsDir() {
				names = append(names, entry.Name())
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return names
	})
}

// testContract is what every Store does. Stored lists all that the store holds.
func testContract(t *testing.T, store Store, stored func() []string) {
	ctx := t.Context()
	t.Run("what was put reads back until it is deleted", func(t *testing.T) {
		for n, size := range []int64{0, 1, 300_000} {
			want, _ := io.ReadAll(noise(size))
			if err := store.Put(ctx, keyOf(n), noise(size), "image/png"); err != nil {
				t.Fatal(err)
			}
			if names := stored(); len(names) != 1 || names[0] != keyOf(n) {
				t.Errorf("the store holds %q", names)
			}
			object, err := store.Open(ctx, keyOf(n))
			if err != nil {
				t.Fatal(err)
			}
			got, err := io.ReadAll(object)
			if err := errors.Join(err, object.Close()); err != nil || !bytes.Equal(got, want) || object.Size != size {
				t.Errorf("read %d bytes of %d: %v", len(got), size, err)
			}
			if err := errors.Join(store.Delete(ctx, keyOf(n)), store.Delete(ctx, keyOf(n))); err != nil {
				t.Errorf("deleting twice: %v", err)
			}
			if _, err := store.Open(ctx, keyOf(n)); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("opening what was deleted: %v", err)
			}
		}
	})
	t.Run("a broken upload leaves nothing", func(t *testing.T) {
		for _, cause := range []error{model.Refuse(model.ReasonBadRequest, "too large"), io.ErrUnexpectedEOF} {
			err := store.Put(ctx, keyOf(10), io.MultiReader(noise(100_000), iotest.ErrReader(cause)), "image/png")
			if names := stored(); !errors.Is(err, cause) || len(names) > 0 {
				t.Errorf("Put gave %v and left %q", err, names)
			}
		}
	})
	t.Run("a key is never a path", func(t *testing.T) {
		for _, key := range []string{"", "a", "../" + keyOf(1)[3:]} {
			_, err := store.Open(ctx, key)
			if !errors.Is(err, fs.ErrNotExist) || store.Put(ctx, key, noise(1), "image/png") == nil || store.Delete(ctx, key) == nil {
				t.Errorf("the key %q was taken", key)
			}
		}
	})
	t.Run("an upload is not held in memory", func(t *testing.T) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if err := store.Put(ctx, keyOf(11), noise(model.MaxImageBytes), "image/png"); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 2<<20 {
			t.Errorf("10 MiB took %d bytes of memory", used)
		}
	})
}

func TestFolderSweepsOnlyAbandonedUploads(t *testing.T) {
	root := t.TempDir()
	store := mustOpen(t, root).(*folder)
	roundTrip(t, store)
	live, abandoned := filepath.Join(root, partialFolder, "live"), filepath.Join(root, partialFolder, "abandoned")
	long := time.Now().Add(-2 * abandonedAfter)
	for when, sweep := range map[string]func(){
		"at start":       func() { mustOpen(t, root) },
		"in a later Put": func() { store.swept = long; _ = store.Put(t.Context(), keyOf(1), noise(1), "") },
	} {
		if err := errors.Join(os.WriteFile(live, nil, 0o600), os.WriteFile(abandoned, nil, 0o600), os.Chtimes(abandoned, long, long)); err != nil {
			t.Fatal(err)
		}
		sweep()
		if left, _ := filepath.Glob(filepath.Join(root, partialFolder, "*")); len(left) != 1 || left[0] != live {
			t.Errorf("%s, the sweep left %q", when, left)
		}
	}
}

func TestSniffImage(t *testing.T) {
	for file, want := range map[string]string{
		"\x89PNG\r\n\x1a\n and the rest of the file": "image/png",
		"\xff\xd8\xff\xe0":                           "image/jpeg",
		"GIF89a....":                                 "image/gif",
		"RIFF\x00\x00\x00\x00WEBPVP8 and more":       "image/webp",
		"RIFF\x00\x00\x00\x00WAVEfmt ":               "",
		`<svg xmlns="http://www.w3.org/2000/svg"/>`:  "",
		"BM a bitmap":                                "",
		"":                                           "",
	} {
		got, whole, err := SniffImage(iotest.OneByteReader(strings.NewReader(file)))
		if _, refused := errors.AsType[*model.Error](err); got != want || refused != (want == "") {
			t.Errorf("%q: got %q, %v", file, got, err)
		} else if err == nil {
			if all, _ := io.ReadAll(whole); string(all) != file {
				t.Errorf("%q read back as %q", file, all)
			}
		}
	}
}
