package ledger

import (
	"encoding/binary"
	"errors"

	"github.com/goregraph/goregraph/stages/internal/discover"
)

// Entries encode themselves, since reflection on so many takes as long as checking the files.
type Entries []Entry

// An entry is the sizes of its four strings, whether it is a folder, its stamp, and the strings.
const entryHeader = 4*4 + 1 + 4*8

func (entries Entries) encode() []byte {
	out := make([]byte, 0, 160*len(entries))
	for i := range entries {
		e := &entries[i]
		texts := [...]string{e.Path, string(e.Skip), e.Detail, e.Hash}
		for _, text := range texts {
			out = binary.LittleEndian.AppendUint32(out, uint32(len(text)))
		}
		if out = append(out, 0); e.IsDir {
			out[len(out)-1] = 1
		}
		for _, number := range [...]int64{e.Stamp.Size, e.Stamp.Modified, e.Stamp.Changed, int64(e.Stamp.Inode)} {
			out = binary.LittleEndian.AppendUint64(out, uint64(number))
		}
		for _, text := range texts {
			out = append(out, text...)
		}
	}
	return out
}

var errCutShort = errors.New("the entries are cut short")

func (entries *Entries) decode(data []byte) error {
	all := string(data)
	*entries = make(Entries, 0, len(data)/128)
	for at := 0; at < len(data); {
		if len(data)-at < entryHeader {
			return errCutShort
		}
		header := data[at : at+entryHeader]
		at += entryHeader
		var texts [4]string
		for i := range texts {
			size := uint64(binary.LittleEndian.Uint32(header[4*i:]))
			if size > uint64(len(data)-at) {
				return errCutShort
			}
			texts[i], at = all[at:at+int(size)], at+int(size)
		}
		number := func(i int) int64 { return int64(binary.LittleEndian.Uint64(header[17+8*i:])) }
		*entries = append(*entries, Entry{
			Path: texts[0], Skip: discover.Reason(texts[1]), Detail: texts[2], Hash: texts[3], IsDir: header[16] != 0,
			Stamp: discover.Stamp{Size: number(0), Modified: number(1), Changed: number(2), Inode: uint64(number(3))},
		})
	}
	return nil
}
