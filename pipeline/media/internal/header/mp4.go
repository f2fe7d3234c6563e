package header

import (
	"io"
	"iter"
	"slices"
	"time"
)

// Limits on the index that FrameTimes reads: over nine hours at 30 frames a second.
const (
	maxIndexBytes  = 64 << 20
	maxIndexFrames = 1 << 20
)

// FrameTimes returns when each frame of an MP4 file's first video track is
// shown, counted from the first. It returns nil unless the file has one plain
// index and plays from its first frame.
func FrameTimes(file *io.SectionReader) []time.Duration {
	for track := range boxes(movieBox(file), "trak") {
		if handler := find(track, "mdia", "hdlr"); len(handler) >= 12 && string(handler[8:12]) == "vide" {
			return trackTimes(track)
		}
	}
	return nil
}

func trackTimes(track []byte) []time.Duration {
	media, tables := find(track, "mdia", "mdhd"), find(track, "mdia", "minf", "stbl")
	if len(media) < 16 || media[0] != 0 || be.Uint32(media[12:]) == 0 {
		return nil
	}
	var ticks []int64
	var now int64
	for _, duration := range expandRuns(find(tables, "stts")) {
		ticks = append(ticks, now)
		now += duration
	}
	offsets := expandRuns(find(tables, "ctts"))
	if len(ticks) == 0 || len(offsets) > len(ticks) {
		return nil
	}
	for i, offset := range offsets {
		ticks[i] += offset
	}
	slices.Sort(ticks)

	edits := find(track, "edts", "elst")
	if edits != nil && (len(edits) != 20 || int64(be.Uint32(edits[12:])) > ticks[0]) {
		return nil
	}
	tick := float64(time.Second) / float64(be.Uint32(media[12:]))
	times := make([]time.Duration, len(ticks))
	for i, t := range ticks {
		times[i] = time.Duration(float64(t-ticks[0])*tick + 0.5)
	}
	return times
}

// expandRuns returns the values of a run-length table, or nil if they are too many.
func expandRuns(table []byte) []int64 {
	var values []int64
	for at := 8; at+8 <= len(table); at += 8 {
		count := be.Uint32(table[at:])
		if int64(count) > int64(maxIndexFrames-len(values)) {
			return nil
		}
		for range count {
			values = append(values, int64(int32(be.Uint32(table[at+4:]))))
		}
	}
	return values
}

// movieBox returns the content of the file's index, or nil.
func movieBox(file *io.SectionReader) []byte {
	head := make([]byte, 16)
	for at := int64(0); ; {
		if _, err := file.ReadAt(head, at); err != nil {
			return nil
		}
		size := boxLength(head)
		if size < 8 || size > file.Size()-at {
			return nil
		}
		if string(head[4:8]) == "moov" && size <= maxIndexBytes {
			movie := make([]byte, size-8)
			if _, err := file.ReadAt(movie, at+8); err != nil || find(movie, "mvex") != nil {
				return nil // unreadable, or continued in fragments
			}
			return movie
		}
		at += size
	}
}

// boxes yields the content of each box of a name in data.
func boxes(data []byte, name string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := data; len(rest) >= 8; {
			size := int64(be.Uint32(rest))
			if size < 8 || size > int64(len(rest)) || string(rest[4:8]) == name && !yield(rest[8:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// find returns the content of the first box at a path, or nil.
func find(data []byte, path ...string) []byte {
	if len(path) == 0 {
		return data
	}
	for box := range boxes(data, path[0]) {
		return find(box, path[1:]...)
	}
	return nil
}
