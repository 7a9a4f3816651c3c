package imagemeta

import (
	"bytes"
	"errors"
	"image"
	"image/gif"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/internal/model"
)

func open(file []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file)))
}

func strip(file []byte) ([]byte, error) {
	var stripped bytes.Buffer
	err := Strip(&stripped, open(file))
	return stripped.Bytes(), err
}

func salvage(t *testing.T, file []byte) (kept []byte, whole bool) {
	t.Helper()
	var stripped bytes.Buffer
	whole, err := Salvage(&stripped, open(file))
	if err != nil {
		t.Fatal(err)
	}
	return stripped.Bytes(), whole
}

func reasonOf(err error) model.Reason {
	if refusal, ok := errors.AsType[*model.Error](err); ok {
		return refusal.Reason
	}
	return model.Reason{}
}

func decodeStill(w workshop, name string) any {
	picture, _, err := image.Decode(bytes.NewReader(w.get(name)))
	if err != nil {
		w.Fatal(err)
	}
	return picture
}

func decodeGIF(w workshop, name string) any {
	animation, err := gif.DecodeAll(bytes.NewReader(w.get(name)))
	if err != nil {
		w.Fatal(err)
	}
	return animation
}

func decodeWebP(w workshop, name string) any { return w.run("dwebp", name, "-pam", "-o", "-") }

func decodeAnimatedWebP(w workshop, name string) any {
	frames := []any{w.run("exiftool", "-Duration", "-AnimationLoopCount", name)}
	for _, number := range []string{"1", "2"} {
		w.run("webpmux", "-get", "frame", number, name, "-o", "frame.webp")
		frames = append(frames, decodeWebP(w, "frame.webp"))
	}
	return frames
}

func TestAPhotoKeepsOnlyItsPixelsOrientationAndColours(t *testing.T) {
	for name, format := range map[string]struct {
		make   func(workshop) []byte
		decode func(workshop, string) any
	}{
		"a.png":         {func(workshop) []byte { return plainPNG(0) }, decodeStill},
		"a.jpg":         {func(workshop) []byte { return plainJPEG() }, decodeStill},
		"a.gif":         {func(workshop) []byte { return animatedGIF() }, decodeGIF},
		"lossy.webp":    {func(w workshop) []byte { return w.webp("cwebp", "0.png") }, decodeWebP},
		"lossless.webp": {func(w workshop) []byte { return w.webp("cwebp", "-lossless", "-noalpha", "0.png") }, decodeWebP},
		"animated.webp": {func(w workshop) []byte { return w.webp("img2webp", "-loop", "3", "-lossy", "0.png", "1.png") }, decodeAnimatedWebP},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := workshop{t, t.TempDir()}
			plain := format.make(w)
			if stripped, err := strip(plain); err != nil || !bytes.Equal(stripped, plain) {
				t.Errorf("an image without metadata was changed: %v", err)
			}
			w.put(name, plain)
			pixels := format.decode(w, name)
			w.put("profile.icc", colourProfile())
			w.put("thumbnail.jpg", append(plainJPEG(), secret...))
			w.run("exiftool", "-m", "-overwrite_original", "-ExifByteOrder=II", "-EXIF:Orientation#=6", "-ICC_Profile<=profile.icc",
				"-EXIF:GPSLatitude=48.85", "-EXIF:GPSLatitudeRef=N", "-EXIF:Model="+secret, "-ThumbnailImage<=thumbnail.jpg",
				"-XMP:GPSLongitude=2.29", "-XMP:Creator="+secret, "-IPTC:City="+secret, "-Comment="+secret, name)
			if tags := w.run("exiftool", name); !bytes.Contains(tags, []byte("GPS")) || !bytes.Contains(tags, []byte(secret)) {
				t.Fatalf("the photo was not tagged:\n%s", tags)
			}
			orientation := w.run("exiftool", "-Orientation#", "-s3", name)
			if !strings.HasSuffix(name, ".gif") && string(orientation) != "6\n" {
				t.Fatalf("the photo's orientation is %q", orientation)
			}

			stripped, err := strip(slices.Concat(w.get(name), []byte(secret), plainJPEG()))
			if err != nil {
				t.Fatal(err)
			}
			w.put(name, stripped)
			tags := w.run("exiftool", "-a", "-u", "-G", "-s", name)
			for _, unwanted := range []string{secret, "GPS", "XMP", "IPTC", "Thumbnail", "Comment", "Warning", "Trailer"} {
				if bytes.Contains(tags, []byte(unwanted)) || bytes.Contains(stripped, []byte(secret)) {
					t.Fatalf("%s is left:\n%s", unwanted, tags)
				}
			}
			if got := w.run("exiftool", "-Orientation#", "-s3", name); !bytes.Equal(got, orientation) {
				t.Errorf("the orientation is %q, want %q", got, orientation)
			}
			if got := w.run("exiftool", "-b", "-ICC_Profile", name); !bytes.Equal(got, colourProfile()) {
				t.Errorf("the colour profile has changed, and has %d bytes", len(got))
			}
			if !reflect.DeepEqual(format.decode(w, name), pixels) {
				t.Error("the pixels have changed")
			}
			if strings.HasSuffix(name, ".webp") {
				w.run("webpinfo", name) // It fails if a size or a flag is wrong.
			}
		})
	}
}

func insert(file []byte, at int, extra string) []byte {
	return slices.Concat(file[:at], []byte(extra), file[at:])
}

func segment(marker byte, data string) string {
	return string(jpegSegmentHead(marker, int64(len(data)))) + data
}

// oddMetadata pairs files with what must be left of them.
func oddMetadata() map[string][2][]byte {
	apng, photo, animation := animatedPNG(), plainJPEG(), animatedGIF()
	const jfif, adobe = "JFIF\x00\x01\x01\x00\x00\x01\x00\x01", "Adobe\x00\x64\x00\x00\x00\x00\x01"
	const upright = exifPrefix + "II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00"
	return map[string][2][]byte{
		"a private chunk in an animated PNG": {insert(apng, len(apng)-sizeOfIEND, string(pngChunk("caBX", secret))), apng},
		"data in IEND":                       {slices.Concat(apng[:len(apng)-sizeOfIEND], pngChunk("IEND", secret)), apng},
		"a JFIF thumbnail": {
			insert(photo, 2, segment(markerAPP0, jfif+"\x02\x01"+secret)+segment(markerAPP0, "JFXX\x00"+secret)),
			insert(photo, 2, segment(markerAPP0, jfif+"\x00\x00")),
		},
		"Adobe's colour transform":    {insert(photo, 2, segment(markerAdobe, adobe+secret)), insert(photo, 2, segment(markerAdobe, adobe))},
		"an index of further images":  {insert(photo, 2, segment(markerICC, "MPF\x00"+secret)), photo},
		"padding between segments":    {insert(photo, 2, segment(markerCOM, secret)+secret+"\xff\xff"), photo},
		"a comment after the pixels":  {insert(photo, len(photo)-2, segment(markerCOM, secret)), photo},
		"EXIF that points nowhere":    {insert(photo, 2, segment(markerExif, exifPrefix+"II*\x00\xff\xff\xff\xff"+strings.Repeat(secret, 5))), photo},
		"a second EXIF block":         {insert(photo, 2, segment(markerExif, upright)+segment(markerExif, strings.Replace(upright, "\x00\x00\x00\x01", "\x00\x00\x00\x06", 1))), photo},
		"GIF text with its delay":     {insert(animation, len(animation)-1, "\x21\xf9\x04\x00\x09\x00\x00\x00\x21\x01\x06"+secret+"\x00"), animation},
		"a chunk inside a WebP frame": {animatedWebP(onePixelCanvas, riff("note", secret+"!")), animatedWebP(onePixelCanvas)},
	}
}

func TestMetadataInOddPlacesGoesToo(t *testing.T) {
	for name, files := range oddMetadata() {
		if got, err := strip(files[0]); err != nil || !bytes.Equal(got, files[1]) {
			t.Errorf("%s: %v\n got %.120q\nwant %.120q", name, err, got, files[1])
		}
	}
}

func pngOfSize(width, height uint32) []byte {
	return slices.Concat([]byte(pngSignature), pngChunk("IHDR", bigEndian(width, height)+"\x01\x00\x00\x00\x00"), plainPNG(0)[afterIHDR:])
}

func overwrite(file []byte, after string, skip int, with string) []byte {
	file = slices.Clone(file)
	copy(file[bytes.Index(file, []byte(after))+len(after)+skip:], with)
	return file
}

func TestTooManyPixelsAreRefused(t *testing.T) {
	if _, err := strip(pngOfSize(15_000, 10_000)); err != nil {
		t.Errorf("exactly 150 million: %v", err)
	}
	for name, file := range map[string][]byte{
		"PNG":                  pngOfSize(15_000, 10_001),
		"PNG, past 64 bits":    pngOfSize(1<<32-1, 1<<32-1),
		"a frame of a PNG":     insert(plainPNG(0), afterIHDR, string(pngChunk("fcTL", bigEndian(0, 50_000, 50_000, 0, 0, 0)+"\x00\x00"))),
		"JPEG":                 overwrite(plainJPEG(), "\xff\xc0", 3, "\xc3\x50\xc3\x50"),
		"GIF":                  overwrite(animatedGIF(), "GIF89a", 0, "\x50\xc3\x50\xc3"),
		"a frame of a GIF":     overwrite(animatedGIF(), "\x00\x2c\x00\x00\x00\x00", 0, "\x50\xc3\x50\xc3"),
		"WebP":                 animatedWebP("\x50\xc3\x00\x50\xc3\x00"),
		"the pixels of a WebP": []byte(riff("RIFF", "WEBP", riff("VP8L", "\x2f\xff\xff\xff\x0f\x00"))),
	} {
		if _, err := strip(file); reasonOf(err) != model.ReasonTooManyPixels {
			t.Errorf("%s: %v", name, err)
		}
		if kept, whole := salvage(t, file); !whole || !bytes.Equal(kept, file) {
			t.Errorf("%s: one that was stored is not left as it is", name)
		}
	}
}

func TestMalformedImagesAreRefused(t *testing.T) {
	files := map[string][]byte{
		"text":                   []byte("<svg/>"),
		"a wrong checksum":       overwrite(plainPNG(0), "IDAT", 20, "!!"),
		"a PNG with no pixels":   slices.Concat(plainPNG(0)[:afterIHDR], pngChunk("IEND", "")),
		"a PNG with no header":   slices.Concat([]byte(pngSignature), plainPNG(0)[afterIHDR:]),
		"a PNG of no width":      pngOfSize(0, 1),
		"an unknown vital chunk": insert(plainPNG(0), afterIHDR, string(pngChunk("ABCD", ""))),
		"a JPEG with no pixels":  []byte("\xff\xd8\xff\xd9"),
		"a JPEG of no height":    overwrite(plainJPEG(), "\xff\xc0", 3, "\x00\x00"),
		"a GIF with no pixels":   []byte("GIF89a\x01\x00\x01\x00\x00\x00\x00;"),
		"a WebP with no pixels":  []byte(riff("RIFF", "WEBP", riff("VP8X", "\x00\x00\x00\x00", onePixelCanvas))),
		"a WebP of two sizes":    overwrite(animatedWebP(onePixelCanvas), "ANMF", 4+6, "\x09"),
	}
	for name, file := range files {
		if _, err := strip(file); reasonOf(err) != model.ReasonBadImage {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, file := range [][]byte{animatedPNG(), plainJPEG(), animatedGIF(), animatedWebP(onePixelCanvas)} {
		for size := range file {
			if _, err := strip(file[:size]); reasonOf(err) != model.ReasonBadImage {
				t.Fatalf("%.8q cut to %d of %d bytes: %v", file, size, len(file), err)
			}
		}
	}
}

func TestSalvageKeepsWhatAViewerWouldShow(t *testing.T) {
	photo := plainJPEG()
	tagged := insert(photo, 2, segment(markerCOM, secret))
	if kept, whole := salvage(t, tagged[:len(tagged)-50]); !whole || !bytes.Equal(kept, photo[:len(photo)-50]) {
		t.Errorf("of a photo that is cut short, %d bytes are left and whole is %t", len(kept), whole)
	}
	for name, file := range map[string][]byte{
		"an unknown marker":   insert(tagged, 2, segment(0xf7, secret)),
		"a size past the end": overwrite(tagged, "\xff\xfe", 0, "\xff\x00"),
		"another format":      []byte("\x00\x00\x00\x18ftypheic" + secret),
	} {
		if kept, whole := salvage(t, file); whole || bytes.Contains(kept, []byte(secret)) {
			t.Errorf("%s: %q is left and whole is %t", name, kept, whole)
		}
	}
}

type brokenDisk struct{ error }

func (d brokenDisk) ReadAt([]byte, int64) (int, error) { return 0, d.error }
func (d brokenDisk) Write([]byte) (int, error)         { return 0, d.error }

func TestAFailingDiskIsNotTheImagesFault(t *testing.T) {
	disk := brokenDisk{errors.New("input/output error")}
	_, salvageErr := Salvage(io.Discard, io.NewSectionReader(disk, 0, 100))
	for _, err := range []error{Strip(io.Discard, io.NewSectionReader(disk, 0, 100)), Strip(disk, open(plainJPEG())), salvageErr} {
		if !errors.Is(err, disk.error) {
			t.Errorf("got %v", err)
		}
	}
}

func TestMemoryDoesNotFollowTheFile(t *testing.T) {
	photo, animation := plainJPEG(), animatedGIF()
	fill := func(part string) string { return strings.Repeat(part, model.MaxImageBytes/len(part)) }
	for name, file := range map[string][]byte{
		"one large chunk":   insert(plainPNG(0), afterIHDR, string(pngChunk("eXIf", fill("II*\x00\x08\x00\x00\x00\xff\xff")))),
		"many small chunks": insert(plainPNG(0), afterIHDR, fill(string(pngChunk("IDAT", "")))),
		"many segments":     insert(photo, 2, fill(segment(markerCOM, ""))),
		"many comments":     insert(animation, len(animation)-1, fill("\x21\xfe\x00")),
		"a large frame":     animatedWebP(onePixelCanvas, riff("ALPH", fill("x"))),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := Strip(io.Discard, open(file))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err != nil || used > 1<<20 {
			t.Errorf("%s took %d bytes: %v", name, used, err)
		}
	}
}

func FuzzStrip(f *testing.F) {
	for _, files := range oddMetadata() {
		f.Add(files[0])
	}
	const turned = "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	f.Add(insert(plainPNG(0), afterIHDR, string(pngChunk("eXIf", turned))))
	f.Add(insert(plainJPEG(), 2, segment(markerExif, exifPrefix+turned)))
	f.Add([]byte(riff("RIFF", string(animatedWebP(onePixelCanvas)[8:]), riff("EXIF", turned))))
	f.Fuzz(func(t *testing.T, file []byte) {
		kept, whole := salvage(t, file)
		if len(kept) > len(file) {
			t.Fatalf("%d bytes grew to %d", len(file), len(kept))
		}
		stripped, err := strip(file)
		if err != nil {
			if !model.IsRefusal(err) {
				t.Fatal(err)
			}
			return
		}
		if !whole || !bytes.Equal(kept, stripped) {
			t.Fatalf("Salvage gives %q, but Strip %q", kept, stripped)
		}
		if again, err := strip(stripped); err != nil || !bytes.Equal(again, stripped) {
			t.Fatalf("%q is stripped again to %q: %v", stripped, again, err)
		}
		if size, _, err := image.DecodeConfig(bytes.NewReader(stripped)); err == nil && size.Width*size.Height > model.MaxImagePixels {
			t.Fatalf("%d × %d pixels were accepted", size.Width, size.Height)
		}
	})
}
