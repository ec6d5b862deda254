package analyzers

import (
	"bytes"

	"github.com/goregraph/goregraph/analyzers/internal/facts"
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// changedKeys is a set that most keys are not in, which a bitmap tells at once.
type changedKeys struct {
	keys  map[resolve.Key]bool
	mayBe [1 << 18 / 64]uint64
}

func (c *changedKeys) add(key resolve.Key) {
	c.keys[key] = true
	c.mayBe[key/64%resolve.Key(len(c.mayBe))] |= 1 << (key % 64)
}

func (c *changedKeys) has(key resolve.Key) bool {
	return c.mayBe[key/64%resolve.Key(len(c.mayBe))]&(1<<(key%64)) != 0 && c.keys[key]
}

// addDiffering adds the keys of the offers that are in only one of two lists.
func (c *changedKeys) addDiffering(before, now []byte) {
	if bytes.Equal(before, now) {
		return
	}
	counts := map[[offerBytes]byte]int{}
	for sign, offers := range map[int][]byte{-1: before, 1: now} {
		for ; len(offers) > 0; offers = offers[offerBytes:] {
			counts[[offerBytes]byte(offers)] += sign
		}
	}
	for offer, count := range counts {
		if count != 0 {
			c.add(resolve.Key(littleEndian.Uint32(offer[:])))
		}
	}
}

func (c *changedKeys) addStrings(file *facts.File) {
	for text := range file.Strings {
		c.add(resolve.MentionKey(text))
	}
}

func (c *changedKeys) addDifferences(differ resolve.Differ, file resolve.FileID, edit *Edit) {
	var before *facts.File
	if edit != nil && edit.before != nil {
		before = edit.before.file
	}
	for _, key := range differ.Differences(file, before) {
		c.add(key)
	}
}

// relinking finds the files of one language that its changes concern.
type relinking struct {
	*Linker
	family  *resolve.Language
	changes []Change
	// trails has one for each file of the language, which is the earlier one until it is replaced.
	trails trails
	// keepsOutlines says, once concerned has returned, that no file's declarations have changed.
	keepsOutlines bool
}

// concerned describes some files anew, which must include all whose offers may have changed,
// and returns the places among the language's files of those that must be linked.
func (r *relinking) concerned(tracker resolve.Tracker, described []int, each func(int, func(int))) (places []int) {
	files := r.members[r.family]
	changed := &changedKeys{keys: map[resolve.Key]bool{}}
	changed.add(resolve.AnythingKey)
	r.takeOver(changed)
	offers := make([][]byte, len(described))
	each(len(described), func(i int) { offers[i] = r.offersOf(tracker, files[described[i]]) })
	for i, place := range described {
		if offers[i] == nil {
			r.trails[place].doubtOwn()
			continue
		}
		changed.addDiffering(r.trails[place].offers, offers[i])
		r.trails[place].offers = offers[i]
	}
	isSame := make([]bool, len(r.changes))
	each(len(r.changes), func(i int) {
		if edit := r.changes[i].Edited; edit != nil && edit.before != nil {
			file := resolve.FileID(edit.Index)
			isSame[i] = sameSymbols(edit.before.file, r.project.Files[file].File) && tracker.SameOutline(file, edit.before.file)
		}
	})
	r.keepsOutlines = true
	for i, change := range r.changes {
		identity := identityOf(change.Path)
		changed.add(resolve.BodyKey(identity))
		changed.add(ownKey(identity))
		if file := r.project.Find(change.Path); file != resolve.NoFile {
			changed.addStrings(r.project.Files[file].File)
			if differ, ok := tracker.(resolve.Differ); ok && r.inputs[file].Analyzer == change.Analyzer {
				changed.addDifferences(differ, file, change.Edited)
			}
		}
		if !isSame[i] {
			r.keepsOutlines = false
			changed.add(resolve.OutlineKey(identity))
		}
	}
	for place, file := range files {
		// A file reads its own tables without saying so.
		identity := r.project.Identity(file)
		if changed.has(ownKey(identity)) || changed.has(resolve.OutlineKey(identity)) || r.trails[place].readsAny(changed) {
			places = append(places, place)
		}
	}
	return places
}

// takeOver gives each file its earlier trail. What the files that are gone had offered has changed.
func (r *relinking) takeOver(changed *changedKeys) {
	files, earlier := r.members[r.family], r.earlier.languages[nameOf(r.family)].Trails
	r.trails = make(trails, len(files))
	for place, file := range files {
		path := r.project.Files[file].Path
		for ; len(earlier) > 0 && earlier[0].path < path; earlier = earlier[1:] {
			changed.addDiffering(earlier[0].offers, nil)
		}
		if r.trails[place].path = path; len(earlier) > 0 && earlier[0].path == path {
			r.trails[place], earlier = earlier[0], earlier[1:]
		}
	}
	for _, gone := range earlier {
		changed.addDiffering(gone.offers, nil)
	}
}

func (t *trail) readsAny(changed *changedKeys) bool {
	for key := range t.readKeys {
		if changed.has(key) {
			return true
		}
	}
	return false
}

// sameSymbols holds for every language, since links name a symbol by its place in its file.
func sameSymbols(before, now *facts.File) bool {
	first, second := facts.Outline{File: before}, facts.Outline{File: now}
	first.AddFile()
	second.AddFile()
	return bytes.Equal(first.Text, second.Text)
}
