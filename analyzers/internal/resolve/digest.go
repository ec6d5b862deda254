package resolve

// Digest is a 64-bit FNV-1a hash that is the same in every process. The zero
// value is that of nothing, and each method returns the digest with more added.
type Digest uint64

const fnvOffset, fnvPrime = 0xcbf29ce484222325, 0x100000001b3

// Text adds a string.
func (d Digest) Text(text string) Digest {
	d ^= fnvOffset
	for i := range len(text) {
		d = (d ^ Digest(text[i])) * fnvPrime
	}
	return d.Number(len(text))
}

// Number adds a number.
func (d Digest) Number(number int) Digest { return d.With(Digest(number)) }

// Flag adds a truth value.
func (d Digest) Flag(isSet bool) Digest {
	if isSet {
		return d.With(1)
	}
	return d.With(0)
}

// With adds another digest. Where order must not count, add digests up with + first.
func (d Digest) With(other Digest) Digest {
	d = (d ^ fnvOffset) * fnvPrime
	d = (d ^ d>>32 ^ other) * 0x9e3779b97f4a7c15
	return d ^ d>>29
}

// Key names something that linking can read. Equal keys of different things cost a needless link.
type Key uint32

// Key shortens a digest.
func (d Digest) Key() Key { return Key(d >> 32) }

// KeyOf names the entry of a name in one of a language's tables.
func KeyOf(table byte, name string) Key { return Digest(0).Number(int(table)).Text(name).Key() }
