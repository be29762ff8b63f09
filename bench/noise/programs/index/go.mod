module index

go 1.22
