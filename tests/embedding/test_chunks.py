from nucleate.embedding.chunks import CHUNK_BYTES, MOST_CHUNK_BYTES, next_chunk_bytes


def test_chunks_grow_only_on_hardware_that_is_quick():
    assert next_chunk_bytes(CHUNK_BYTES, 4.0) == CHUNK_BYTES
    assert next_chunk_bytes(CHUNK_BYTES, 0.0) == 2 * CHUNK_BYTES
    assert next_chunk_bytes(MOST_CHUNK_BYTES, 0.1) == MOST_CHUNK_BYTES
    assert next_chunk_bytes(MOST_CHUNK_BYTES, 2.0) == MOST_CHUNK_BYTES // 2
