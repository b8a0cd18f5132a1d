// A long allreduce on memory from `new`. The exit status says whether the sum is right.
#include <mpi.h>

#include <vector>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int count = 100000;
    const std::vector<int> ones(count, 1);
    std::vector<int> sums(count);
    MPI_Allreduce(ones.data(), sums.data(), count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    return sums != std::vector<int>(count, ranks);
}
