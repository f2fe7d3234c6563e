package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streamcode/pipeline"
	"streamcode/pipeline/media"
	"streamcode/plugins"
)

// decodeWithOpenCV prints the seconds that OpenCV takes over a folder, at full
// size and with a thread a core.
const decodeWithOpenCV = `
import concurrent.futures, glob, sys, time, cv2
cv2.setNumThreads(1)
paths, mode, start = glob.glob(sys.argv[1] + "/*/*.jpg"), getattr(cv2, sys.argv[3]), time.perf_counter()
with concurrent.futures.ThreadPoolExecutor(int(sys.argv[2])) as pool:
    assert set(pool.map(lambda path: cv2.imread(path, mode).shape[:2], paths)) == {(3000, 4000)}
print(time.perf_counter() - start)
`

// BenchmarkTag times the built program on pictures that it makes. It needs
// GNU time and python3-opencv, which `scripts/setup bench` installs.
func BenchmarkTag(b *testing.B) {
	program := filepath.Join(b.TempDir(), "streamcode")
	output, err := exec.Command("go", "build", "-buildvcs=false", "-tags", "gocv_specific_modules,gocv_videoio", "-o", program, ".").CombinedOutput()
	require.NoError(b, err, "%s", output)

	// tag runs under GNU time, as a child of this process would inherit its peak memory.
	tag := func(b *testing.B, folder, out string) (wall, cpu, megabytes float64) {
		usage := out + ".usage"
		cmd, start := exec.Command("/usr/bin/time", "-f", "%M", "-o", usage, program, "tag", folder, "--out", out), time.Now()
		output, err := cmd.CombinedOutput()
		wall = time.Since(start).Seconds()
		require.NoError(b, err, "%s", output)
		kibibytes, err := os.ReadFile(usage)
		require.NoError(b, err)
		return wall, cpuSeconds(cmd), parseNumber(b, kibibytes) * 1024 / 1e6
	}
	fresh := func(b *testing.B) string { return filepath.Join(b.TempDir(), "tags.csv") }

	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint("128x128/", count), func(b *testing.B) {
			folder := jpegTree(b, count, 128, 128)
			for b.Loop() {
				out := fresh(b)
				wall, cpu, megabytes := tag(b, folder, out)
				b.ReportMetric(float64(count)/wall, "pictures/s")
				b.ReportMetric(cpu/float64(count)*1e6, "cpu-µs/picture")
				b.ReportMetric(megabytes, "peak-MB")
				wall, cpu, megabytes = tag(b, folder, out)
				b.ReportMetric(wall, "again-s")
				b.ReportMetric(cpu, "again-cpu-s")
				b.ReportMetric(megabytes, "again-peak-MB")
			}
		})
	}
	b.Run("4000x3000", func(b *testing.B) {
		const count = 100
		folder := jpegTree(b, count, 4000, 3000)
		for b.Loop() {
			wall, cpu, megabytes := tag(b, folder, fresh(b))
			b.ReportMetric(count/wall, "pictures/s")
			b.ReportMetric(cpu/count*1e3, "cpu-ms/picture")
			b.ReportMetric(megabytes, "peak-MB")
			for _, mode := range []string{"COLOR", "GRAYSCALE"} {
				cmd := exec.Command("/usr/bin/python3", "-c", decodeWithOpenCV, folder, strconv.Itoa(runtime.GOMAXPROCS(0)), "IMREAD_"+mode)
				seconds, err := cmd.CombinedOutput()
				require.NoError(b, err, "%s", seconds)
				b.ReportMetric(count/parseNumber(b, seconds), "opencv-"+strings.ToLower(mode)+"-pictures/s")
				b.ReportMetric(cpuSeconds(cmd)/count*1e3, "opencv-"+strings.ToLower(mode)+"-cpu-ms/picture")
			}
		}
	})
	for _, size := range [][2]int{{512, 512}, {4000, 3000}} {
		b.Run(fmt.Sprintf("one/%dx%d", size[0], size[1]), func(b *testing.B) {
			folder := jpegTree(b, 1, size[0], size[1])
			for b.Loop() {
				var walls, cpus [15]float64
				for i := range walls {
					walls[i], cpus[i], _ = tag(b, folder, fresh(b))
				}
				slices.Sort(walls[:])
				slices.Sort(cpus[:])
				b.ReportMetric(walls[len(walls)/2], "median-s")
				b.ReportMetric(cpus[len(cpus)/2], "median-cpu-s")
			}
		})
	}
}

func cpuSeconds(cmd *exec.Cmd) float64 {
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}

func parseNumber(b *testing.B, text []byte) float64 {
	x, err := strconv.ParseFloat(string(bytes.TrimSpace(text)), 64)
	require.NoError(b, err)
	return x
}

// jpegTree makes a tree of count files, a thousand a folder. They repeat a few
// colour pictures, cut from the sample and given a sensor's noise.
func jpegTree(b *testing.B, count, width, height int) string {
	var sample pipeline.Frame
	require.NoError(b, media.ReadPicture("../../samples/mosaic.png", media.Options{Colour: true}, &sample))
	from, random := sample.Image.In(plugins.BGR, new(plugins.Image)), rand.New(rand.NewPCG(1, 2))
	files := make([][]byte, max(count/100, 1))
	for i := range files {
		var img plugins.Image
		img.Reset(plugins.BGR, width, height)
		left, top, zoom := random.IntN(from.Width), random.IntN(from.Height), 1+width/2000
		for p := range width * height {
			x, y, noise := (left+p%width/zoom)%from.Width, (top+p/width/zoom)%from.Height, random.IntN(7)-3
			for c, v := range from.Pix[3*(y*from.Width+x):][:3] {
				img.Pix[3*p+c] = uint8(min(max(int(v)+noise, 0), 255))
			}
		}
		var err error
		files[i], err = media.EncodeJPEG(&img, 90)
		require.NoError(b, err)
	}
	root := b.TempDir()
	for i := range count {
		folder := filepath.Join(root, fmt.Sprintf("roll-%03d", i/1000))
		require.NoError(b, os.MkdirAll(folder, 0o777))
		require.NoError(b, os.WriteFile(filepath.Join(folder, fmt.Sprintf("IMG_%06d.jpg", i)), files[i%len(files)], 0o666))
	}
	b.Logf("%d files, the first of %d kB", count, len(files[0])/1000)
	return root
}
