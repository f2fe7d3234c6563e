// Package icc converts pixels to sRGB, with Little CMS.
package icc

// #cgo pkg-config: lcms2
// #include <lcms2.h>
import "C"

import (
	"hash/maphash"
	"runtime"
	"sync"
	"unsafe"
)

// A Space says what a picture's samples mean. The zero value is sRGB.
type Space struct {
	Profile    []byte // an ICC profile, which counts only if there are no code points
	CodePoints CodePoints
}

// A Layout says how a picture's samples lie in memory.
type Layout struct {
	Channels int  // 1 for grey, 3 for BGR, 4 for CMYK
	Deep     bool // 16 bits a sample, rather than 8
}

// A Transform converts pixels of one space and layout to 8-bit sRGB: grey to
// grey, and the others to BGR. It is safe for concurrent use.
type Transform struct {
	handle  C.cmsHTRANSFORM
	in, out int // bytes a pixel
}

// Convert converts the pixels of src. If they are 8-bit, dst may be src.
func (t *Transform) Convert(dst, src []byte) {
	pixels := min(len(src)/t.in, len(dst)/t.out)
	C.cmsDoTransform(t.handle, unsafe.Pointer(&src[0]), unsafe.Pointer(&dst[0]), C.cmsUInt32Number(pixels))
	runtime.KeepAlive(t)
}

// maxCached is more than the profiles of any collection, which has a few for each camera.
const maxCached = 64

type cacheKey struct {
	profile uint64 // its hash
	points  CodePoints
	layout  Layout
}

var cache = struct {
	sync.Mutex
	seed       maphash.Seed
	transforms map[cacheKey]func() *Transform
}{seed: maphash.MakeSeed(), transforms: map[cacheKey]func() *Transform{}}

// ToSRGB returns the transform for pixels of a space. It returns nil if they are
// best left as they are: the space is sRGB, is flawed, or has other channels.
func ToSRGB(space Space, layout Layout) *Transform {
	if len(space.Profile) == 0 && space.CodePoints == (CodePoints{}) {
		return nil
	}
	key := cacheKey{maphash.Bytes(cache.seed, space.Profile), space.CodePoints, layout}
	cache.Lock()
	transform, found := cache.transforms[key]
	if !found {
		if len(cache.transforms) == maxCached {
			clear(cache.transforms)
		}
		transform = sync.OnceValue(func() *Transform { return build(space, layout) })
		cache.transforms[key] = transform
	}
	cache.Unlock()
	return transform()
}

func build(space Space, layout Layout) *Transform {
	from := space.open(layout.Channels)
	if from == nil {
		return nil
	}
	defer C.cmsCloseProfile(from)
	shallow := newTransform(from, Layout{Channels: layout.Channels})
	switch {
	case shallow == nil, !shallow.keepsTones(), shallow.changesNothing():
		return nil
	case layout.Deep:
		return newTransform(from, layout)
	}
	return shallow
}

func (s Space) open(channels int) C.cmsHPROFILE {
	switch {
	case s.CodePoints != CodePoints{}:
		return s.CodePoints.profile(channels)
	case len(s.Profile) > 0:
		return C.cmsOpenProfileFromMem(unsafe.Pointer(&s.Profile[0]), C.cmsUInt32Number(len(s.Profile)))
	}
	return nil
}

var formats = map[Layout]C.cmsUInt32Number{
	{1, false}: C.TYPE_GRAY_8, {1, true}: C.TYPE_GRAY_16,
	{3, false}: C.TYPE_BGR_8, {3, true}: C.TYPE_BGR_16,
	{4, false}: C.TYPE_CMYK_8,
}

func newTransform(from C.cmsHPROFILE, layout Layout) *Transform {
	t := &Transform{in: layout.Channels, out: min(layout.Channels, 3)}
	flags := C.cmsUInt32Number(C.cmsFLAGS_BLACKPOINTCOMPENSATION | C.cmsFLAGS_NOCACHE)
	if layout.Deep {
		t.in *= 2
		flags |= C.cmsFLAGS_CLUT_PRE_LINEARIZATION // or linear samples would lose their shadows
	}
	to := sRGB.profile(t.out)
	defer C.cmsCloseProfile(to)
	t.handle = C.cmsCreateTransform(from, formats[layout], to, formats[Layout{Channels: t.out}], C.INTENT_RELATIVE_COLORIMETRIC, flags)
	if t.handle == nil {
		return nil
	}
	runtime.AddCleanup(t, func(handle C.cmsHTRANSFORM) { C.cmsDeleteTransform(handle) }, t.handle)
	return t
}
