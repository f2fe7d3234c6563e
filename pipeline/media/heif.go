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

	"streamcode/internal/metadata"
	"streamcode/internal/scan"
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
		h.Inks, h.Profile = 3, heifProfile(handle)
		if h.Profile == nil { // or else the code points describe only how the codec stores RGB
			h.CodePoints = heifCodePoints(handle)
		}
		return nil
	})
	return h, err
}

func heifProfile(handle *C.struct_heif_image_handle) []byte {
	profile := make([]byte, C.heif_image_handle_get_raw_color_profile_size(handle))
	if len(profile) == 0 || C.heif_image_handle_get_raw_color_profile(handle, unsafe.Pointer(&profile[0])).code != C.heif_error_Ok {
		return nil
	}
	return profile
}

func heifCodePoints(handle *C.struct_heif_image_handle) [2]int {
	var nclx *C.struct_heif_color_profile_nclx
	if C.heif_image_handle_get_nclx_color_profile(handle, &nclx).code != C.heif_error_Ok {
		return [2]int{}
	}
	defer C.heif_nclx_color_profile_free(nclx)
	return [2]int{int(nclx.color_primaries), int(nclx.transfer_characteristics)}
}

// heifMetadata returns the XMP and EXIF blocks of the primary picture.
func heifMetadata(p *picture) (m metadata.Picture, err error) {
	err = withPrimaryImage(p, func(handle *C.struct_heif_image_handle) error {
		var ids [16]C.heif_item_id
		count := C.heif_image_handle_get_list_of_metadata_block_IDs(handle, nil, &ids[0], C.int(len(ids)))
		for _, id := range ids[:count] {
			block := make([]byte, C.heif_image_handle_get_metadata_size(handle, id))
			if len(block) < 4 || C.heif_image_handle_get_metadata(handle, id, unsafe.Pointer(&block[0])).code != C.heif_error_Ok {
				continue
			}
			switch {
			case C.GoString(C.heif_image_handle_get_metadata_type(handle, id)) == "Exif":
				m.EXIF = header.EXIFTexts(block[4:]) // after the length of its prefix
			case C.GoString(C.heif_image_handle_get_metadata_content_type(handle, id)) == "application/rdf+xml":
				m.XMP = block
			}
		}
		return nil
	})
	return m, err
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
	return fmt.Errorf("libheif %s cannot read this %s (%s): %s", C.GoString(C.heif_get_version()), p.format.Name,
		strings.TrimSpace(C.GoString(result.message)), heifRemedy(p, result))
}

// heifRemedy says what would make a picture readable.
func heifRemedy(p *picture, result C.struct_heif_error) string {
	const (
		export      = "export it as JPEG"
		version1_18 = 1<<24 | 18<<16
	)
	codec, plugin := C.enum_heif_compression_format(C.heif_compression_HEVC), "libheif-plugin-libde265"
	if p.format.Name == scan.AVIF {
		codec, plugin = C.heif_compression_AV1, "libheif-plugin-dav1d"
	}
	switch {
	case C.heif_have_decoder_for_format(codec) == 0:
		return "install the package " + plugin + ", or " + export
	case result.subcode == C.heif_suberror_End_of_data:
		return "the file is cut short, so copy it again"
	case C.heif_get_version_number() < version1_18:
		return "unless it is damaged, install libheif 1.18 or later, which photos from iOS 18 need, or " + export
	}
	return "unless it is damaged, install a newer libheif, or " + export
}
