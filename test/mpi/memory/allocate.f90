! A long allreduce on memory from ALLOCATE. The exit status says whether the sum is right.
program allocated_sum
    use mpi_f08
    implicit none
    integer, allocatable :: ones(:), sums(:)
    integer :: ranks

    call MPI_Init()
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    allocate (ones(100000), sums(100000))
    ones = 1
    call MPI_Allreduce(ones, sums, size(ones), MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call MPI_Finalize()
    if (any(sums /= ranks)) error stop "the sum is wrong"
end program
