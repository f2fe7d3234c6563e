package folder

import (
	"hash/crc32"
	"io"
	"reflect"
	"slices"

	"streamcode/internal/scan"
	"streamcode/train/sample"
)

// WithoutCopies returns data, as Read gave it, without the items that are exact
// copies of an earlier one in their class. A copy teaches nothing, and in another
// fold than its original it would raise the held-out score and narrow what is known.
func WithoutCopies(data sample.Dataset) sample.Dataset {
	if data.Scenes != nil { // whose items must stay in step with them
		return data
	}
	originals := map[fileSketch]sample.Item{}
	data.Items = slices.DeleteFunc(slices.Clone(data.Items), func(item sample.Item) bool {
		sketch := sketchOf(item)
		original, seen := originals[sketch]
		if !seen {
			originals[sketch] = item
		}
		return seen && samePictures(original, item)
	})
	return data
}

// A fileSketch is the same for the copies of a file, and is quick to take.
type fileSketch struct {
	class  int
	size   int64
	middle uint32 // a checksum
}

// sketchOf leaves it to the loading of the item to report an unreadable file.
func sketchOf(item sample.Item) fileSketch {
	sketch := fileSketch{class: item.Class}
	file, err := scan.Open(item.Name)
	if err != nil {
		return sketch
	}
	defer file.Close()
	sketch.size, _ = file.Seek(0, io.SeekEnd)
	middle := make([]byte, 4096)
	n, _ := file.ReadAt(middle, sketch.size/2)
	sketch.middle = crc32.ChecksumIEEE(middle[:n])
	return sketch
}

// samePictures compares the pixels and the masks.
func samePictures(a, b sample.Item) bool {
	first, errFirst := a.Load()
	second, errSecond := b.Load()
	return errFirst == nil && errSecond == nil && reflect.DeepEqual(first, second)
}
