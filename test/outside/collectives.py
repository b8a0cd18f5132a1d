"""An ordinary mpi4py program: collectives on buffers and on Python objects."""
from array import array

from mpi4py import MPI


def check_buffers(world: MPI.Intracomm, length: int) -> None:
    rank, size = world.rank, world.size
    total = array("d", [rank + 1.0]) * length
    world.Allreduce(MPI.IN_PLACE, total)
    assert total == array("d", [size * (size + 1) / 2]) * length

    received = array("i", [0]) * (length * size)
    world.Ialltoall(array("i", [rank]) * (length * size), received).Wait()
    assert list(received[::length]) == list(range(size))


def check_objects(world: MPI.Intracomm, length: int) -> None:
    rank, size = world.rank, world.size
    assert world.bcast("x" * length if rank == 1 else None, root=1) == "x" * length
    assert world.allgather(bytes(rank * length)) == [bytes(r * length) for r in range(size)]
    assert world.scatter([{"to": r} for r in range(size)]) == {"to": rank}


def check_split(world: MPI.Intracomm) -> None:
    half = world.Split(world.rank % 2)
    members = list(range(world.rank % 2, world.size, 2))
    assert half.gather(world.rank) == (members if half.rank == 0 else None)
    half.Free()


assert "mpido" in MPI.Get_library_version()
for length in (1, 1000, 300000):
    check_buffers(MPI.COMM_WORLD, length)
    check_objects(MPI.COMM_WORLD, length)
check_split(MPI.COMM_WORLD)
