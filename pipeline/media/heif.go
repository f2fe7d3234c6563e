package media

// #cgo pkg-config: libheif
// #include <libheif/heif.h>
import "C"

import (
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"gocv.io/x/gocv"

	"streamcode/pipeline/media/internal/header"
)

// initHEIF loads libheif's codecs. A failure shows when one is needed.
var initHEIF = sync.OnceFunc(func() { C.heif_init(nil) })

// heifHeader describes a HEIC or AVIF picture. libheif turns it upright.
func heifHeader(p *picture) (h header.Picture, err error) {
	err = withPrimaryImage(p, func(handle *C.struct_heif_image_handle) error {
		h.Width = int(C.heif_image_handle_get_width(handle))
		h.Height = int(C.heif_image_handle_get_height(handle))
		h.Alpha = C.heif_image_handle_has_alpha_channel(handle) != 0
		return nil
	})
	return h, err
}

func decodeHEIF(p *picture) (mat gocv.Mat, err error) {
	err = withPrimaryImage(p, func(handle *C.struct_heif_image_handle) error {
		chroma, channels := C.enum_heif_chroma(C.heif_chroma_interleaved_RGB), 3
		if p.Alpha {
			chroma, channels = C.heif_chroma_interleaved_RGBA, 4
		}
		var img *C.struct_heif_image
		if err := heifError(p, C.heif_decode_image(handle, &img, C.heif_colorspace_RGB, chroma, nil)); err != nil {
			return err
		}
		defer C.heif_image_release(img)

		var stride C.int
		plane := C.heif_image_get_plane_readonly(img, C.heif_channel_interleaved, &stride)
		if plane == nil || int(C.heif_image_get_width(img, C.heif_channel_interleaved)) != p.Width ||
			int(C.heif_image_get_height(img, C.heif_channel_interleaved)) != p.Height {
			return p.errDamaged()
		}
		padded, row := unsafe.Slice((*byte)(plane), int(stride)*p.Height), p.Width*channels
		for y := range p.Height {
			copy(padded[y*row:][:row], padded[y*int(stride):])
		}
		mat, err = p.fromRGB(matType(gocv.MatTypeCV8U, channels), padded)
		return err
	})
	return mat, err
}

func withPrimaryImage(p *picture, use func(*C.struct_heif_image_handle) error) error {
	initHEIF()
	ctx := C.heif_context_alloc()
	defer C.heif_context_free(ctx)
	if err := heifError(p, C.heif_context_read_from_memory(ctx, unsafe.Pointer(&p.data[0]), C.size_t(len(p.data)), nil)); err != nil {
		return err
	}
	var handle *C.struct_heif_image_handle
	if err := heifError(p, C.heif_context_get_primary_image_handle(ctx, &handle)); err != nil {
		return err
	}
	defer C.heif_image_handle_release(handle)
	return use(handle)
}

func heifError(p *picture, result C.struct_heif_error) error {
	if result.code == C.heif_error_Ok {
		return nil
	}
	return fmt.Errorf("libheif %s cannot read this %s: %s", C.GoString(C.heif_get_version()), p.format.Name, strings.TrimSpace(C.GoString(result.message)))
}
