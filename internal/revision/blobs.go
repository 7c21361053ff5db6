package revision

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

var errTooLarge = errors.New("it is larger than the limit of 256 MiB")

const (
	// maxFileSize bounds the memory that one file can take.
	maxFileSize = 256 << 20
	// maxGuessSize is the largest work-tree file that is read on the chance that it holds a wanted blob.
	maxGuessSize = 8 << 20
	// maxIndexSize is the size of pack indexes up to which go-git, which loads them whole, is ready sooner than a
	// git process. It stands for about 5,000 objects.
	maxIndexSize = 128 << 10
)

// blobStore reads blobs. Most files of any revision are also in the work tree, where reading and hashing one is several
// times cheaper than unpacking it, and takes no lock. The rest come from go-git in a small repository, and from
// `git cat-file` in a large one or where go-git cannot read the store: SHA-256, alternates, partial clones.
// BenchmarkBlobSources compares the three.
type blobStore struct {
	repository *Repository
	commonDir  string
	newHash    func() hash.Hash

	// mu serialises both readers: neither is safe for concurrent use.
	mu      sync.Mutex
	storage func() *filesystem.Storage
	catFile *catFile
}

func newBlobStore(repository *Repository, commonDir, objectFormat string) *blobStore {
	s := &blobStore{repository: repository, commonDir: commonDir, newHash: sha1.New}
	s.storage = sync.OnceValue(s.smallStorage)
	if objectFormat == "sha256" {
		s.newHash = sha256.New
	}
	return s
}

// id returns the name that git gives to a content.
func (s *blobStore) id(content []byte) string {
	h := s.newHash()
	fmt.Fprintf(h, "blob %d\x00", len(content))
	h.Write(content)
	return hex.EncodeToString(h.Sum(nil))
}

// read returns the blob with the given id, which some revision has at path.
func (s *blobStore) read(id, path string) ([]byte, error) {
	content, ok := s.fromWorkTree(id, path)
	if !ok {
		var err error
		if content, err = s.fromObjects(id); err != nil {
			return nil, err
		}
	}
	return s.fromLFS(content), nil
}

// fromWorkTree trusts nothing but the hash, so it does not matter what else may lie at path.
func (s *blobStore) fromWorkTree(id, path string) ([]byte, bool) {
	file, err := os.OpenFile(s.repository.onDisk(path), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, false
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxGuessSize {
		return nil, false
	}
	content := make([]byte, info.Size())
	if _, err := io.ReadFull(file, content); err != nil {
		return nil, false
	}
	if s.id(content) == id {
		return content, true
	}
	content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) // Undoes core.autocrlf.
	return content, s.id(content) == id
}

func (s *blobStore) fromObjects(id string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if storage := s.storage(); storage != nil && plumbing.IsHash(id) {
		if content, err := fromStorage(storage, id); err == nil || errors.Is(err, errTooLarge) {
			return content, err
		}
	}
	if s.catFile == nil {
		var err error
		if s.catFile, err = startCatFile(s.repository); err != nil {
			return nil, err
		}
	}
	return s.catFile.read(id)
}

// smallStorage opens the objects with go-git, or returns nil if that would be slow.
func (s *blobStore) smallStorage() *filesystem.Storage {
	packs, _ := os.ReadDir(filepath.Join(s.commonDir, "objects", "pack")) // With no packs there is nothing to load.
	var size int64
	for _, pack := range packs {
		if info, err := pack.Info(); err == nil && filepath.Ext(pack.Name()) == ".idx" {
			size += info.Size()
		}
	}
	if size > maxIndexSize {
		return nil
	}
	return s.openStorage()
}

func (s *blobStore) openStorage() *filesystem.Storage {
	return filesystem.NewStorageWithOptions(osfs.New(s.commonDir), cache.NewObjectLRUDefault(),
		filesystem.Options{LargeObjectThreshold: maxGuessSize})
}

func fromStorage(storage *filesystem.Storage, id string) ([]byte, error) {
	object, err := storage.EncodedObject(plumbing.BlobObject, plumbing.NewHash(id))
	if err != nil {
		return nil, err
	}
	if object.Size() > maxFileSize {
		return nil, errTooLarge
	}
	reader, err := object.Reader()
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }()
	return io.ReadAll(reader)
}

// fromLFS replaces a Git LFS pointer by its content, if that has been downloaded. Large seeds are often kept so.
func (s *blobStore) fromLFS(content []byte) []byte {
	rest, ok := bytes.CutPrefix(content, []byte("version https://git-lfs.github.com/spec/v1\noid sha256:"))
	if !ok {
		return content
	}
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	oid := string(line)
	if digest, err := hex.DecodeString(oid); err != nil || len(digest) != sha256.Size {
		return content
	}
	if stored, err := os.ReadFile(filepath.Join(s.commonDir, "lfs", "objects", oid[:2], oid[2:4], oid)); err == nil {
		return stored
	}
	return content
}

func (s *blobStore) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.catFile != nil {
		s.catFile.stop()
	}
}
