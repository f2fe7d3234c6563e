package output

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"streamcode/internal/scan"
)

// A Kind is a sort of output, and knows the files of that sort.
type Kind struct {
	name string

	// mark, if set, marks a complete file, which is to be called path.
	mark func(file *os.File, kind, path string) error
	// looksLike, if set, recognises a file that has no mark.
	looksLike func(*candidate) bool

	apart bool // it would be taken for an input, so it stays out of input folders
	bulk  bool // it comes in thousands and can be made again, so nothing waits for the disk
}

// Pictures, videos and pages, which look like any other, and so end in a mark.
var (
	Overlay    = &Kind{name: "overlay", mark: appendMark, looksLike: unmarkedOverlay, apart: true, bulk: true}
	Mask       = &Kind{name: "mask", mark: appendMark, apart: true, bulk: true}
	Confusion  = &Kind{name: "confusion matrix", mark: appendMark}
	Atoms      = &Kind{name: "gallery of atoms", mark: appendMark}
	Picture    = &Kind{name: "picture", mark: appendMark}
	EvalReport = &Kind{name: "report of eval", mark: appendMark}
	TagReport  = &Kind{name: "report of tag", looksLike: begins(`<!doctype html>\n<meta name="generator" content="streamcode tag">`)}
	Matches    = &Kind{name: "report of similar", looksLike: begins(`<!doctype html>\n<meta name="generator" content="streamcode similar">`)}
)

// Files whose content shows what wrote them.
var (
	// Model is a zip file whose first entry is the manifest.
	Model = &Kind{name: "model", looksLike: begins(`(?s)PK.{28}streamcode\.json`)}
	// Codes are the .npz and .jsonl files of encode.
	Codes = &Kind{name: "file of codes", looksLike: isCodes}
	// Tags are the rows of tag, which count only beside their TagState.
	Tags     = &Kind{name: "output of tag", looksLike: isTags}
	TagState = &Kind{name: "state of tag", looksLike: begins(`streamcode tag state`)}
	// Index is a part of similar's index, in the user's cache folder.
	Index = &Kind{name: "index", looksLike: begins(`streamcode index`), bulk: true}
	// Array and Scores are matrices with the header of ndarray.Header.
	Array  = &Kind{name: "array", looksLike: isMatrix}
	Scores = &Kind{name: "map of scores", looksLike: isMatrix, bulk: true}
)

// Files that have no room for a mark, or must stay byte for byte as they are
// given. They are stamped, if the file system has extended attributes.
var (
	ClassList = &Kind{name: "list of classes", mark: stamp, apart: true}
	Kept      = &Kind{name: "kept file", mark: stamp, apart: true}
)

// Edited is a file that the caller has read, and writes again with all that
// others had put in it: a sidecar, the rows of tag, a folder of examples.
var Edited = &Kind{name: "file", looksLike: func(*candidate) bool { return true }}

func (k *Kind) withArticle() string {
	if strings.ContainsAny(k.name[:1], "aeiou") {
		return "an " + k.name
	}
	return "a " + k.name
}

// headSize is enough for a JSON line to get past the longest file name.
const headSize = 8 << 10

// A candidate is a file that may be an earlier output.
type candidate struct {
	*os.File
	info fs.FileInfo
	head []byte
}

// Wrote reports whether the file at path is an output of this kind.
func (k *Kind) Wrote(path string) bool {
	file, err := scan.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	c := &candidate{File: file, info: info}
	if k.mark != nil && (c.hasMark(k.name) || c.hasStamp(k.name)) {
		return true
	}
	if k.looksLike == nil {
		return false
	}
	c.head = c.read(0, headSize)
	return k.looksLike(c)
}

// read returns as many of size bytes as can be read.
func (c *candidate) read(offset int64, size int) []byte {
	data := make([]byte, size)
	n, _ := c.ReadAt(data, offset)
	return data[:n]
}

// begins matches a pattern against the start of a file, in which every byte
// beyond ASCII stands as a question mark.
func begins(pattern string) func(*candidate) bool {
	compiled := regexp.MustCompile(`\A` + pattern)
	return func(c *candidate) bool {
		ascii := bytes.Clone(c.head)
		for i, b := range ascii {
			if b >= 0x80 {
				ascii[i] = '?'
			}
		}
		return compiled.Match(ascii)
	}
}

// isMatrix relies on the spelling of the shape: NumPy writes (3, 4), and never (3,4,).
var isMatrix = begins(`(?s).NUMPY.{4}\{'descr': '<f4', 'fortran_order': False, 'shape': \(\d+,\d+,\), \}`)

var isCodeLines = begins(`\{"source":".*","frame":\d+,"time":[-\d.]+,"box":\[[-\d,]+\],"atoms":\[`)

var isRows = begins(`(source,|\{"source":")`)

func isTags(c *candidate) bool { return isRows(c) && TagState.Wrote(c.Name()+".state") }

// codeArrays are in every .npz file of encode, beside those that SciPy saves.
var codeArrays = []string{"indptr.npy", "sources.npy", "frame.npy", "time.npy", "box.npy"}

func isCodes(c *candidate) bool {
	archive, err := zip.NewReader(c, c.info.Size())
	if err != nil {
		return isCodeLines(c)
	}
	for _, name := range codeArrays {
		if _, err := fs.Stat(archive, name); err != nil {
			return false
		}
	}
	return true
}

// unmarkedOverlay recognises what versions without marks wrote into an overlay
// folder, by the double extension together with the encoder's settings.
func unmarkedOverlay(c *candidate) bool {
	const (
		quality95 = "\xff\xd8\xff\xe0\x00\x10JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00\xff\xdb\x00\x43\x00\x02\x01\x01\x01\x01\x01\x02\x01"
		ultrafast = "cabac=0 ref=1 deblock=1:0:0 analyse=0:0 me=dia subme=0"
	)
	return strings.HasSuffix(c.Name(), ".overlay.jpg") && bytes.HasPrefix(c.head, []byte(quality95)) ||
		strings.HasSuffix(c.Name(), ".overlay.mp4") && bytes.Contains(c.head, []byte(ultrafast))
}
