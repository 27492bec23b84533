// Package wire carries messages, with open files, between phax's own processes.
package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
)

const (
	lengthBytes = 4
	// mostBytes is more than the arguments and variables of any process.
	mostBytes = 16 << 20
	mostFiles = 3
)

// Pair returns the two ends of a new connection. The second is for another process.
func Pair() (*net.UnixConn, *os.File, error) {
	// No other process may start while the ends would be inherited.
	syscall.ForkLock.RLock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(ends[0])
		syscall.CloseOnExec(ends[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	theirs := os.NewFile(uintptr(ends[1]), "wire")
	ours, err := Adopt(os.NewFile(uintptr(ends[0]), "wire"))
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return ours, theirs, nil
}

// Adopt turns an end that Pair made into a connection, and closes the file.
func Adopt(end *os.File) (*net.UnixConn, error) {
	defer func() { _ = end.Close() }()
	conn, err := net.FileConn(end)
	if err != nil {
		return nil, err
	}
	unixConn, ok := conn.(*net.UnixConn)
	if !ok {
		return nil, errors.Join(errors.New("it is not a Unix socket"), conn.Close())
	}
	return unixConn, nil
}

// Send writes one message. The caller still has to close the files.
func Send[T any](conn *net.UnixConn, message T, files ...*os.File) error {
	// Unlike JSON, gob keeps a path that is not UTF-8.
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(message); err != nil {
		return err
	}
	var descriptors []int
	for _, f := range files {
		descriptors = append(descriptors, int(f.Fd()))
	}
	var rights []byte
	if len(descriptors) > 0 {
		rights = syscall.UnixRights(descriptors...)
	}
	length := binary.BigEndian.AppendUint32(nil, uint32(body.Len()))
	if _, _, err := conn.WriteMsgUnix(length, rights, nil); err != nil {
		return err
	}
	_, err := conn.Write(body.Bytes())
	return err
}

// Receive reads one message. The caller has to close the files.
func Receive[T any](conn *net.UnixConn) (message T, files []*os.File, err error) {
	length := make([]byte, lengthBytes)
	rights := make([]byte, syscall.CmsgSpace(4*mostFiles))
	n, rightsBytes, _, _, err := conn.ReadMsgUnix(length, rights)
	if err != nil {
		return message, nil, err
	}
	files = filesIn(rights[:rightsBytes])
	message, err = decode[T](io.MultiReader(bytes.NewReader(length[:n]), conn))
	if err != nil {
		Close(files)
		return message, nil, err
	}
	return message, files, nil
}

func decode[T any](from io.Reader) (message T, err error) {
	var length uint32
	if err := binary.Read(from, binary.BigEndian, &length); err != nil {
		return message, err
	}
	if length > mostBytes {
		return message, fmt.Errorf("a message of %d bytes is too long", length)
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(from, body); err != nil {
		return message, err
	}
	err = gob.NewDecoder(bytes.NewReader(body)).Decode(&message)
	return message, err
}

func filesIn(rights []byte) []*os.File {
	var files []*os.File
	messages, _ := syscall.ParseSocketControlMessage(rights)
	for i := range messages {
		descriptors, _ := syscall.ParseUnixRights(&messages[i])
		for _, fd := range descriptors {
			files = append(files, os.NewFile(uintptr(fd), "received"))
		}
	}
	return files
}

// Close closes the files that came with a message.
func Close(files []*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
