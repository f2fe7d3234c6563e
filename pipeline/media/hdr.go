package media

import (
	"encoding/binary"
	"math"
	"sync"

	"streamcode/pipeline/media/internal/av"
)

const (
	referenceWhite = 203  // cd/m²: the light of white paper in HDR video (ITU-R BT.2408)
	knee           = 0.8  // of reference white; brighter light is compressed, so that it keeps its texture
	peakWhite      = 4    // times reference white; brighter light is clipped
	signalLevels   = 4096 // the entries of a table from signal to light
	lightLevels    = 8192 // the entries of the table from light to sRGB, up to reference white
)

// lightTables give the light of a signal, with reference white at 1 (ITU-R BT.2100).
var lightTables = map[av.Transfer]func() []float32{
	av.PQ: lightTable(func(signal float64) float64 {
		const m1, m2, c1, c2, c3 = 0.1593017578125, 78.84375, 0.8359375, 18.8515625, 18.6875
		p := math.Pow(signal, 1/m2)
		return 10000 * math.Pow(max(p-c1, 0)/(c2-c3*p), 1/m1)
	}),
	av.HLG: lightTable(func(signal float64) float64 {
		const a, b, c = 0.17883277, 0.28466892, 0.55991073
		scene := signal * signal / 3
		if signal > 0.5 {
			scene = (math.Exp((signal-c)/a) + b) / 12
		}
		return 1000 * math.Pow(scene, 1.2) // on the reference display
	}),
}

func lightTable(candelas func(signal float64) float64) func() []float32 {
	return sync.OnceValue(func() []float32 {
		table := make([]float32, signalLevels)
		for i := range table {
			table[i] = float32(candelas(float64(i)/(signalLevels-1)) / referenceWhite)
		}
		return table
	})
}

// srgbTable gives the 8-bit sample for an amount of light.
var srgbTable = sync.OnceValue(func() []uint8 {
	table := make([]uint8, peakWhite*lightLevels)
	for i := range table {
		light := (float64(i) + 0.5) / lightLevels
		if over := light - knee; over > 0 {
			light = knee + over/(1+over/(1-knee))
		}
		sample := 12.92 * light
		if light > 0.0031308 {
			sample = 1.055*math.Pow(light, 1/2.4) - 0.055
		}
		table[i] = uint8(math.Round(255 * sample))
	}
	return table
})

func isHDR(f *av.Frame) bool { return f.Transfer == av.PQ || f.Transfer == av.HLG }

// toneMap converts f's pixels from 16-bit BGR in src to 8-bit sRGB in dst.
func toneMap(dst, src []uint8, f *av.Frame) {
	lights, samples := lightTables[f.Transfer](), srgbTable()
	light := func(i int) float32 { return lights[binary.LittleEndian.Uint16(src[2*i:])/(1<<16/signalLevels)] }
	sample := func(light float32) uint8 { return samples[min(max(int(light*lightLevels), 0), len(samples)-1)] }
	for i := 0; i < len(dst); i += 3 {
		b, g, r := light(i), light(i+1), light(i+2)
		if f.BT2020 { // to the primaries of sRGB (ITU-R BT.2407)
			r, g, b = 1.6605*r-0.5876*g-0.0728*b, -0.1246*r+1.1329*g-0.0083*b, -0.0182*r-0.1006*g+1.1187*b
		}
		dst[i], dst[i+1], dst[i+2] = sample(b), sample(g), sample(r)
	}
}
