package simd

var (
	project  = projectGo
	dots     = dotsGo
	dotsWith = dotsWithGo
	combine  = combineGo
	addGram8 func(dst, rows []Vec, length int, scale *Vec)
)

// Project multiplies every lane of x by one matrix:
// dst[i] = Σⱼ rows[i·stride+j]·x[j].
func Project(dst []Vec, rows []float32, stride int, x []Vec) {
	if len(dst) > 0 {
		project(dst, rows[:(len(dst)-1)*stride+len(x)], stride, x)
	}
}

func projectGo(dst []Vec, rows []float32, stride int, x []Vec) {
	for i := range dst {
		var s0, s1, s2, s3, s4, s5, s6, s7 float32
		for j, a := range rows[i*stride:][:len(x)] {
			v := &x[j]
			s0, s1, s2, s3 = s0+a*v[0], s1+a*v[1], s2+a*v[2], s3+a*v[3]
			s4, s5, s6, s7 = s4+a*v[4], s5+a*v[5], s6+a*v[6], s7+a*v[7]
		}
		dst[i] = Vec{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

// Dots multiplies each lane of x by its own matrix:
// dst[i] = Σⱼ rows[i·stride+j]·x[j].
func Dots(dst, rows []Vec, stride int, x []Vec) {
	if len(dst) > 0 {
		dots(dst, rows[:(len(dst)-1)*stride+len(x)], stride, x)
	}
}

func dotsGo(dst, rows []Vec, stride int, x []Vec) {
	for i := range dst {
		var s0, s1, s2, s3, s4, s5, s6, s7 float32
		row := rows[i*stride:][:len(x)]
		for j := range row {
			a, v := &row[j], &x[j]
			s0, s1, s2, s3 = s0+a[0]*v[0], s1+a[1]*v[1], s2+a[2]*v[2], s3+a[3]*v[3]
			s4, s5, s6, s7 = s4+a[4]*v[4], s5+a[5]*v[5], s6+a[6]*v[6], s7+a[7]*v[7]
		}
		dst[i] = Vec{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

// DotsWith multiplies one x by each lane's matrix:
// dst[i] = Σⱼ rows[i·stride+j]·x[j].
func DotsWith(dst, rows []Vec, stride int, x []float32) {
	if len(dst) > 0 {
		dotsWith(dst, rows[:(len(dst)-1)*stride+len(x)], stride, x)
	}
}

func dotsWithGo(dst, rows []Vec, stride int, x []float32) {
	for i := range dst {
		projectGo(dst[i:i+1], x, 0, rows[i*stride:][:len(x)])
	}
}

// AddGram adds scale times the inner products of n rows of the given length, which
// is positive, to the packed matrix dst. It may overwrite n vectors of scratch.
func AddGram(dst, rows, scratch []Vec, n, length int, scale *Vec) {
	dst, rows = dst[:Triangle(n)], rows[:n*length]
	if n == 8 && addGram8 != nil {
		addGram8(dst, rows, length, scale)
		return
	}
	for i := range n {
		Dots(scratch[:i+1], rows, length, rows[i*length:][:length])
		AddScaled(dst[Triangle(i):][:i+1], scale, scratch)
	}
}

// Combine sets dst[i] = alpha·a[i] + beta·b[i]. dst may be a or b.
func Combine(dst []Vec, alpha *Vec, a []Vec, beta *Vec, b []Vec) {
	combine(dst, alpha, a[:len(dst)], beta, b[:len(dst)])
}

// AddScaled adds alpha·a[i] to dst[i].
func AddScaled(dst []Vec, alpha *Vec, a []Vec) { Combine(dst, &one, dst, alpha, a) }

// Scale sets dst[i] = alpha·a[i]. dst may be a.
func Scale(dst []Vec, alpha *Vec, a []Vec) { Combine(dst, alpha, a, &zero, a) }

func combineGo(dst []Vec, alpha *Vec, a []Vec, beta *Vec, b []Vec) {
	p, q := *alpha, *beta
	for i := range dst {
		d, u, v := &dst[i], &a[i], &b[i]
		for l := range d {
			d[l] = p[l]*u[l] + q[l]*v[l]
		}
	}
}
